/* Suite files of every kind, with their expressions, templates and patterns. */
#include "harness/suite/suite.h"
#include "base/map.h"
#include "harness/kinds/kinds.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_suite(struct arena *arena, const char *data, size_t length) {
    const char *path = fuzz_file(arena, "suite.toml", data, length);
    struct suite *suite = NULL;
    struct error err = {0};
    struct map ids = {0};
    if (!suite_load(arena, &suite, path, "s", all_kinds, 2, &err)) {
        require_ok(text_starts(err.cause, path), &err);
        return fuzz_refused(&err, ERR_INPUT);
    }
    require(suite->case_count >= 1 && suite->case_count <= MOST_CASES);
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        fuzz_require_sound_case(bench);
        require(!map_get(&ids, bench->id) && bench->baseline != bench);
        map_put(arena, &ids, bench->id, bench);
    }
    return true;
}
