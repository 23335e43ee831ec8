#include "harness/anchors/kept_builds.h"

#include "base/lock.h"
#include "harness/suite/kind.h"

#include <stdlib.h>
#include <unistd.h>

/* Older anchors serve branches that left the tracked one before its last changes. */
enum { MOST_ANCHORS = 8, MOST_OTHER_MARKS = 4, LARGEST_FILE = 16 << 20, MARKS_FORMAT = 1 };

const char *mark_artifact(const struct mark *mark) {
    return json_get_text(json_object_get(mark->build, "facts"), "hash");
}

static void read_marks(struct arena *arena, struct marks *marks) {
    char *text = NULL;
    size_t length = 0;
    json_t *file = NULL;
    struct error ignored;
    if (!file_read(arena, &text, &length, marks->path, LARGEST_FILE, &ignored) ||
        !json_parse(arena, &file, text, length, marks->path, &ignored))
        return;
    const json_t *list = json_object_get(file, "marks");
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct mark mark = {0};
        int anchor = 0, settled = 0;
        const json_t *item = json_array_get(list, i);
        if (json_unpack((json_t *)item, "{sssssssssbsbso}", "commit", &mark.commit, "workload", &mark.workload,
                        "identity", &mark.identity, "suite", &mark.suite, "anchor", &anchor, "settled", &settled,
                        "build", &mark.build) != 0 ||
            !mark_artifact(&mark))
            continue;
        mark.is_anchor = anchor;
        mark.is_settled = settled;
        mark.is_seed = json_is_true(json_object_get(item, "seed"));
        mark.depth = json_integer_value(json_object_get(item, "depth"));
        *ARENA_PUSH(arena, marks->items, marks->count) = mark;
    }
}

struct marks marks_load(struct arena *arena, const char *data, const char *project, const char *machine,
                        const char *id) {
    struct digest name = hash_strings(STRINGS(arena, project, machine, id));
    struct marks marks = {.folder = path_join(arena, data, "anchors")};
    marks.path = arena_printf(arena, "%s/cases/%s.json", marks.folder, name.hex);
    read_marks(arena, &marks);
    return marks;
}

const char *mark_folder(struct arena *arena, const struct marks *marks, const struct mark *mark) {
    return arena_printf(arena, "%s/builds/%s", marks->folder, path_name(mark_artifact(mark)));
}

/* Hard links cost nothing, and outlive the cache's own names for the files. */
static bool keep_build(struct arena *arena, const char *from, const char *to, struct error *err) {
    struct strings files = {0};
    if (!folder_list_files(arena, &files, from, NULL, err)) return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *copy = path_join(arena, to, path_below(from, files.items[i]));
        if (file_exists(copy)) continue;
        if (!folder_make(path_parent(arena, copy), err)) return false;
        if (link(files.items[i], copy) != 0 && !file_copy(files.items[i], copy, err)) return false;
    }
    return true;
}

static json_t *describe_build(const struct subject *subject) {
    const struct program *program = &subject->bundle.program;
    json_t *build =
        json_pack("{sssbsoso}", "kind", program->kind->name, "symbol_is_default", program->symbol_is_default, "facts",
                  bundle_facts_json(&subject->bundle.facts), "env", json_strings(program->env));
    json_set_text(build, "symbol", program->symbol);
    return build;
}

static void prepend(json_t *list, size_t *room, const struct mark *mark) {
    if (!room[mark->is_anchor]) return;
    room[mark->is_anchor]--;
    json_array_insert_new(list, 0,
                          json_pack("{sssssssssbsbsbsIsO}", "commit", mark->commit, "workload", mark->workload,
                                    "identity", mark->identity, "suite", mark->suite, "anchor", mark->is_anchor,
                                    "settled", mark->is_settled, "seed", mark->is_seed, "depth",
                                    (json_int_t)mark->depth, "build", mark->build));
}

bool marks_add(struct arena *arena, const struct marks *marks, struct mark mark, const struct mark *used,
               const struct subject *subject, struct error *err) {
    size_t room[] = {[false] = MOST_OTHER_MARKS, [true] = MOST_ANCHORS};
    json_t *list = json_own(arena, json_array());
    mark.build = json_own(arena, describe_build(subject));
    if (used && text_equal(used->commit, mark.commit)) used = NULL;
    prepend(list, room, &mark);
    if (used) prepend(list, room, used);
    for (size_t i = marks->count; i-- > 0;)
        if (&marks->items[i] != used && !text_equal(marks->items[i].commit, mark.commit))
            prepend(list, room, &marks->items[i]);
    const char *text = json_format(arena, json_own(arena, json_pack("{sisO}", "format", MARKS_FORMAT, "marks", list)));
    return keep_build(arena, subject->bundle.folder, mark_folder(arena, marks, &mark), err) &&
           folder_make(path_parent(arena, marks->path), err) && file_write(marks->path, text, strlen(text), err);
}

bool mark_program(struct arena *arena, struct program *program, const struct marks *marks, const struct mark *mark,
                  const char *folder) {
    const char *kind = json_get_text(mark->build, "kind");
    struct bundle_facts facts;
    if (!bundle_facts_read(arena, &facts, json_object_get(mark->build, "facts"))) return false;
    *program = (struct program){
        .kind = kind ? kind_find(kind) : NULL,
        .symbol = json_get_text(mark->build, "symbol"),
        .symbol_is_default = json_is_true(json_object_get(mark->build, "symbol_is_default")),
        .folder = folder,
        .env = json_read_strings(arena, json_object_get(mark->build, "env")),
    };
    struct bundle bundle = bundle_open(arena, mark_folder(arena, marks, mark), facts, *program);
    *program = bundle.program;
    return program->kind && program->symbol && bundle_is_complete(&bundle);
}

static bool sweep(struct arena *arena, const char *folder, struct error *err) {
    struct strings files = {0}, builds;
    struct map wanted = {0};
    if (!folder_list_files(arena, &files, path_join(arena, folder, "cases"), NULL, err) ||
        !folder_list(arena, &builds, path_join(arena, folder, "builds"), err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        struct arena scratch = {0};
        struct marks marks = {.path = files.items[i]};
        read_marks(&scratch, &marks);
        for (size_t j = 0; j < marks.count; j++) map_put(arena, &wanted, mark_artifact(&marks.items[j]), arena);
        arena_free(&scratch);
    }
    for (size_t i = 0; i < builds.count; i++)
        if (!map_get(&wanted, builds.items[i]) &&
            !file_remove_tree(arena_printf(arena, "%s/builds/%s", folder, builds.items[i]), err))
            return false;
    return true;
}

bool marks_sweep(const char *data, struct error *err) {
    struct arena arena = {0};
    bool ok = sweep(&arena, path_join(&arena, data, "anchors"), err);
    arena_free(&arena);
    return ok;
}

static bool lock_shared(struct arena *arena, const char *shared, struct error *err) {
    return folder_make(path_join(arena, shared, "anchors/cases"), err) &&
           folder_make(path_join(arena, shared, "anchors/builds"), err) &&
           file_lock(arena, path_join(arena, shared, "anchors.lock"), NULL, err);
}

/* A file here is only ever replaced, never written to, so a link is as good as a copy. */
bool marks_copy(const char *shared, const char *data, struct error *err) {
    struct arena arena = {0};
    struct strings builds = {0};
    const char *from = path_join(&arena, shared, "anchors"), *to = path_join(&arena, data, "anchors");
    bool ok = file_remove_tree(to, err) && lock_shared(&arena, shared, err) &&
              keep_build(&arena, path_join(&arena, from, "cases"), path_join(&arena, to, "cases"), err) &&
              folder_list(&arena, &builds, path_join(&arena, from, "builds"), err);
    for (size_t i = 0; ok && i < builds.count; i++)
        ok = keep_build(&arena, arena_printf(&arena, "%s/builds/%s", from, builds.items[i]),
                        arena_printf(&arena, "%s/builds/%s", to, builds.items[i]), err);
    arena_free(&arena);
    return ok;
}

static int oldest_first(const void *left, const void *right) {
    const struct mark *a = left, *b = right;
    return (a->depth > b->depth) - (a->depth < b->depth);
}

bool marks_share(const char *shared, const struct marks *own, struct mark mark, const struct mark *used,
                 const struct subject *subject, struct error *err) {
    struct arena arena = {0};
    struct marks marks = {.folder = path_join(&arena, shared, "anchors")};
    const struct mark *kept = NULL;
    marks.path = path_join(&arena, marks.folder, path_below(own->folder, own->path));
    bool ok = lock_shared(&arena, shared, err);
    if (ok) read_marks(&arena, &marks);
    if (marks.count) qsort(marks.items, marks.count, sizeof *marks.items, oldest_first);
    for (size_t i = 0; used && i < marks.count; i++)
        if (text_equal(marks.items[i].commit, used->commit)) kept = &marks.items[i];
    /* As fast as a seed says nothing about the real anchor. */
    mark.is_settled &= mark.is_anchor || !used || !used->is_seed;
    ok = ok && marks_add(&arena, &marks, mark, kept, subject, err);
    arena_free(&arena);
    return ok;
}

bool marks_sweep_shared(const char *shared, struct error *err) {
    struct arena arena = {0};
    bool ok = lock_shared(&arena, shared, err) && marks_sweep(shared, err);
    arena_free(&arena);
    return ok;
}
