/* The local store. */
#include "results/store/store.h"

#include "base/file.h"
#include "reporters/reporter.h"

static bool check(const struct report_options *options, struct error *err) {
    struct store *store = NULL;
    bool ok = options->unstored || store_open(&store, options->data, err);
    store_close(store);
    return ok;
}

static void keep_aside(const char *data, const struct run *run, const char *text, struct error *err) {
    struct arena arena = {0};
    struct error ignored;
    const char *path = arena_printf(&arena, "%s/%s.json", data, run->id);
    if (file_write_durably(path, text, strlen(text), &ignored))
        error_set_hint(err, "the run file was kept as %s", path);
    arena_free(&arena);
}

static bool write_run(const struct report_options *options, const struct run *run, const char *text,
                      struct error *err) {
    if (options->unstored) return true;
    struct store *store = NULL;
    enum store_outcome outcome;
    bool ok = store_open(&store, options->data, err) && store_add_run(store, &outcome, text, strlen(text), err);
    store_close(store);
    if (!ok) keep_aside(options->data, run, text, err);
    return ok || fail_context(err, "storing the run");
}

const struct reporter store_reporter = {.check = check, .write = write_run};
