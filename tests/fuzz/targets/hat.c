/* HAT files, from their text to the cases that they stand for. */
#include "harness/kinds/hat/hat.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_hat(struct arena *arena, const char *data, size_t length) {
    struct suite *suite = fuzz_suite_of(arena, "[[kernel]]\nname = 'k'\nkind = 'hat'\npackage = 'p.hat'\n");
    /* A file that lies in the cache is read where it is. */
    struct cache cache = {.arena = arena, .folder = suite->folder};
    struct builder builder = {arena, &cache, NULL, suite, &suite->cases->function, {0}};
    struct found *found = NULL;
    struct bench_case *cases = NULL;
    size_t found_count = 0, count = 0;
    struct error err = {0};
    fuzz_file(arena, "p.hat", data, length);
    if (!hat_discover(&builder, suite->cases->scope, &found, &found_count, &err)) return fuzz_refused(&err, ERR_FAILED);
    if (!suite_expand(suite->cases, found, found_count, &cases, &count, &err) ||
        !suite_replace_cases(arena, suite, cases, count, &err))
        return fuzz_refused(&err, ERR_INPUT);
    require(count == found_count);
    for (size_t i = 0; i < count; i++) fuzz_require_sound_case(&cases[i]);
    return true;
}
