/* Finding the cases that only a build can name, such as the functions in a package. */
#include "harness/jobs/revision.h"

#include "base/toml.h"
#include "harness/suite/kind.h"
#include "targets/hardware.h"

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

static bool is_a_baseline(const struct suite *suite, const char *kernel) {
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
        if (bench->baseline_key && bench->baseline_key->type == TOML_STRING &&
            text_equal(bench->baseline_key->text, kernel))
            return true;
    return false;
}

static bool is_needed(const struct session *session, const struct bench_case *bench) {
    return discovery_is_wanted(session->job.filters, bench) ||
           (bench->function.undiscovered && is_a_baseline(bench->suite, bench->kernel));
}

static bool prebuild(struct session *session, const struct suite *suite, const struct origin *origin,
                     struct error *err) {
    SCRATCH_ARENA(arena);
    struct task *tasks = NULL;
    size_t count = 0;
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
        if (is_needed(session, bench)) *ARENA_PUSH(&arena, tasks, count) = (struct task){bench, .origin = origin};
    return tasks_prebuild(session, tasks, count, 0, err);
}

bool discovery_expand(struct arena *arena, struct session *session, struct suite *suite, const struct origin *origin,
                      struct error *err) {
    struct bench_case *cases = NULL;
    size_t count = 0, undiscovered = 0;
    for (size_t i = 0; i < suite->case_count; i++) undiscovered += suite->cases[i].function.undiscovered;
    if (!undiscovered) return true;
    if (!prebuild(session, suite, origin, err)) return false;
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        if (is_needed(session, bench)) {
            progress_enter_with(&session->progress, PHASE_BUILDING, arena_strdup(session->arena, bench->id));
            struct builder builder = {arena, &session->lab.cache, origin, suite, &bench->function, {0}};
            if (hardware_meets(session->lab.offers, bench->needs, err) && discover(builder, bench, &cases, &count, err))
                continue;
            if (!error_ends_one_case(err)) return false;
            bench->problem = memcpy(arena_alloc(arena, 1, sizeof *err), err, sizeof *err);
        }
        *ARENA_PUSH(arena, cases, count) = *bench;
    }
    return suite_replace_cases(arena, suite, cases, count, err);
}
