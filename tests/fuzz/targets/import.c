/* Every format that can be imported. A second import adds nothing, and what is stored can be analysed. */
#include "results/import/import.h"
#include "results/changes/changes.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_import(struct arena *arena, const char *data, size_t length) {
    static struct arena lasting;
    static struct store *store;
    if (!store) store = fuzz_empty_store(&lasting, "imported");
    const char *path = fuzz_file(arena, "results", data, length);
    struct import_options options = {.machine = length % 2 ? "m" : NULL};
    struct import_report first, second;
    struct changes changes;
    struct error err = {0};
    bool ok = import_file(store, arena, &first, &options, path, &err) || fuzz_refused(&err, ERR_INPUT);
    if (!first.added) return ok;
    require(import_file(store, arena, &second, &options, path, &err) == ok);
    require(!second.added && second.repeated == first.added + first.repeated);
    require_ok(changes_list(store, arena, &changes, &(struct change_query){0}, &err), &err);
    arena_free(&lasting);
    store = NULL;
    return ok;
}
