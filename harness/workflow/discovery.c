#include "harness/workflow/discovery.h"

#include "harness/kinds/kind.h"

bool discovery_is_wanted(struct strings filters, const struct bench_case *bench) {
    if (!bench->function.undiscovered) return false;
    const char *kernel = strchr(bench->id, '/') + 1;
    size_t known = (size_t)(kernel - bench->id) + strcspn(kernel, "/");
    for (size_t i = 0; i < filters.count; i++) {
        size_t literal = strcspn(filters.items[i], "*?[\\");
        if (strncmp(filters.items[i], bench->id, literal < known ? literal : known) == 0) return true;
    }
    return !filters.count;
}

static bool discover(struct builder builder, const struct bench_case *bench, struct bench_case **cases, size_t *count,
                     struct error *err) {
    struct build build;
    struct found *found = NULL;
    size_t found_count = 0;
    return build_begin(&builder, &build, err) && bench->function.kind->discover(&builder, &found, &found_count, err) &&
           suite_expand(bench, found, found_count, cases, count, err);
}

static const char *baseline_kernel(const struct suite *suite) {
    for (size_t i = 0; i < suite->case_count; i++)
        if (suite->cases[i].baseline) return suite->cases[i].baseline->kernel;
    return "";
}

bool discovery_expand(struct arena *arena, struct session *session, struct suite *suite, const struct origin *origin,
                      struct error *err) {
    const char *baseline = baseline_kernel(suite);
    const struct scope *scope = NULL;
    struct bench_case *cases = NULL;
    size_t count = 0;
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        if (discovery_is_wanted(session->options.filters, bench) ||
            (bench->function.undiscovered && text_equal(bench->kernel, baseline))) {
            struct builder builder = {arena, &session->lab.cache, origin, suite, &bench->function, {0}};
            scope = bench->scope;
            if (discover(builder, bench, &cases, &count, err)) continue;
            if (!error_ends_one_case(err)) return false;
            bench->problem = memcpy(arena_alloc(arena, 1, sizeof *err), err, sizeof *err);
        }
        *ARENA_PUSH(arena, cases, count) = *bench;
    }
    return !scope || suite_replace_cases(suite, scope, cases, count, err);
}
