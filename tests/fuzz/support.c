#include "harness/kinds/kinds.h"
#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "harness/suite/suite.h"
#include "results/runfile/read.h"
#include "results/store/store.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

static struct arena lasting;

fuzz_target *fuzz_find(const char *name) {
#define FUZZ_ROW(target) {#target, fuzz_##target},
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {FUZZ_TARGETS(FUZZ_ROW)};
    for (size_t i = 0; i < ARRAY_LEN(targets); i++)
        if (text_equal(targets[i].name, name)) return targets[i].run;
    return NULL;
}

bool fuzz_run(fuzz_target *target, const void *data, size_t length) {
    struct arena arena = {0};
    bool taken = target(&arena, memcpy(arena_alloc(&arena, length + 1, 1), data, length), length);
    arena_free(&arena);
    return taken;
}

void fuzz_broken(const char *file, int line, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    abort();
}

void fuzz_require_same(const char *file, int line, const char *a, const char *b) {
    size_t at = 0;
    while (a[at] && a[at] == b[at]) at++;
    size_t from = at > 200 ? at - 200 : 0;
    if (a[at] != b[at]) fuzz_broken(file, line, "these differ at byte %zu:\n%.400s\n%.400s", at, a + from, b + from);
}

bool fuzz_refused(const struct error *err, enum error_kind kind) {
    require_ok(err->kind == kind && *err->cause, err);
    return false;
}

static void remove_folder(void) {
    struct error err;
    require_ok(file_remove_tree(fuzz_folder(), &err), &err);
}

const char *fuzz_folder(void) {
    static char *folder;
    if (folder) return folder;
    const char *parent = getenv("TMPDIR");
    folder = path_join(&lasting, parent ? parent : "/tmp", "plumbline-fuzz-XXXXXX");
    require(mkdtemp(folder));
    atexit(remove_folder);
    return folder;
}

const char *fuzz_file(struct arena *arena, const char *name, const char *data, size_t length) {
    const char *path = path_join(arena, fuzz_folder(), name);
    struct error err;
    require_ok(file_write(path, data, length, &err), &err);
    return path;
}

struct suite *fuzz_suite_of(struct arena *arena, const char *text) {
    struct suite *suite = NULL;
    struct error err;
    require_ok(suite_load(arena, &suite, fuzz_file(arena, "suite.toml", text, strlen(text)), "s", all_kinds, 2, &err),
               &err);
    return suite;
}

static void require_sound_arg(const struct arg *arg) {
    long double count = 1;
    require(arg->name && arg->type && arg->rank <= MOST_DIMENSIONS);
    for (size_t i = 0; i < arg->rank; i++) count *= arg->shape[i];
    /* A tensor has no count until its file is read. */
    require(!arg->count || (count == arg->count && count <= MOST_ELEMENTS));
    long double last = 0;
    for (size_t i = 0; i < arg->rank; i++) last += (long double)(arg->shape[i] - 1) * arg->strides[i];
    require(!arg->span || (arg->count <= arg->span && last < arg->span));
    require(arg->role != ROLE_SCALAR || dtype_holds(arg->type, arg->value));
}

void fuzz_require_sound_case(const struct bench_case *bench) {
    struct error err;
    /* Or its run would be measured, and then refused by the store. */
    require_ok(run_check_name(bench->id, "the id", &err), &err);
    for (size_t i = 0; i < bench->counters.count; i++)
        require_ok(run_check_name(bench->counters.items[i], "a counter", &err), &err);
    require(bench->threads >= 1 && bench->timeout > 0 && isfinite(bench->flops + bench->bytes));
    require(bench->threshold >= 0 && bench->threshold < 1 && bench->function.arg_count <= MOST_ARGS + 1);
    for (size_t i = 0; i < bench->function.arg_count; i++) require_sound_arg(&bench->function.args[i]);
}

/* Copying an empty store is much faster than making one. */
struct store *fuzz_empty_store(struct arena *arena, const char *name) {
    const char *model = path_join(arena, fuzz_folder(), "model"), *folder = path_join(arena, fuzz_folder(), name);
    struct store *store = NULL;
    struct error err;
    if (!file_exists(model)) {
        SCRATCH_ARENA(scratch);
        require_ok(store_open(&scratch, &store, model, STORE_WRITABLE, &err), &err);
    }
    require_ok(folder_make(folder, &err) &&
                   file_copy(path_join(arena, model, "store.sqlite"), path_join(arena, folder, "store.sqlite"), &err) &&
                   store_open(arena, &store, folder, STORE_WRITABLE, &err),
               &err);
    return store;
}
