/* Finding the cases that only a build can name, such as the functions in a package. */
#include "harness/jobs/revision.h"

#include "harness/measure/roles.h"
#include "harness/suite/kind.h"
#include "harness/suite/scope.h"
#include "targets/hardware.h"

/* A filter without wildcards up to the end of its kernel's name says which pattern it needs. */
static bool pattern_is_wanted(const char *filter, const struct bench_case *bench) {
    SCRATCH_ARENA(arena);
    size_t suite = strcspn(bench->id, "/") + 1, literal = strcspn(filter, "*?[\\");
    if (strncmp(filter, bench->id, literal < suite ? literal : suite) != 0) return false;
    if (literal < suite) return true;
    const char *kernel = text_until(&arena, filter + suite, "/");
    if (literal < suite + strlen(kernel) || strchr(kernel, '%')) return true;
    if (!case_may_have_kernel(bench, kernel)) return false;
    if (filter[literal] || bench->function.include) return true;
    struct scope scope = *bench->scope;
    scope.arena = &arena;
    scope.kernel_name = kernel;
    return filters_match(STRINGS(&arena, filter), point_id(&scope, scope.point));
}

bool discovery_is_wanted(struct strings filters, const struct bench_case *bench) {
    if (!bench->function.undiscovered) return false;
    if (bench->function.keeps_id) return filters_match(filters, bench->id);
    const char *kernel = strchr(bench->id, '/') + 1;
    size_t known = (size_t)(kernel - bench->id) + strcspn(kernel, "/");
    for (size_t i = 0; i < filters.count; i++) {
        size_t literal = strcspn(filters.items[i], "*?[\\");
        if (bench->is_pattern ? pattern_is_wanted(filters.items[i], bench)
                              : strncmp(filters.items[i], bench->id, literal < known ? literal : known) == 0)
            return true;
    }
    return !filters.count;
}

/* The file is the work of the code under test, so a fault in it fails one case and not the run. */
static bool include(const struct builder *builder, const struct bench_case *bench, struct bench_case **cases,
                    size_t *count, struct error *err) {
    const char *path = builder_path(builder, bench->function.include), *kept = bench->function.include;
    const struct toml_node *file = NULL;
    bool is_kept = bundle_keep_file(builder, &kept, err);
    if (!is_kept && err->kind != ERR_FAILED) return false;
    if (!is_kept || file_is_absent(kept)) {
        /* With `prepare` it may be missing because that failed, which then is the cause. */
        if (!origin_prepare(builder->origin, err) || file_exists(path)) return false;
        if (!bench->function.generate.count) return fail(err, ERR_FAILED, "there is no file %s to include", path);
        return fail(err, ERR_FAILED, "the generator succeeded, but did not write %s", path_name(path));
    }
    return (toml_load_copy(builder->arena, &file, kept, path, err) && suite_include(bench, file, cases, count, err)) ||
           fail_one_case(err);
}

static bool discover(struct builder builder, const struct bench_case *bench, struct bench_case **cases, size_t *count,
                     struct error *err) {
    struct build build;
    struct found *found = NULL;
    size_t found_count = 0;
    if (!build_begin(&builder, &build, err)) return false;
    if (bench->function.include) return include(&builder, bench, cases, count, err);
    return bench->function.kind->discover(&builder, bench->scope, &found, &found_count, err) &&
           suite_expand(bench, found, found_count, cases, count, err);
}

/* What one round of discovery goes by. */
struct wishes {
    struct strings filters;
    struct strings baselines;     /* the kernels that are some case's baseline */
    struct map with_own_baseline; /* the kernels whose wanted cases are paired with other points of their own */
};

static struct wishes list_wishes(struct arena *arena, const struct session *session, const struct suite *suite) {
    struct wishes wishes = {.filters = session->job.filters};
    struct map seen = {0};
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        const struct toml_node *key = bench->baseline_key;
        if (key && key->type == TOML_STRING && map_add(arena, &seen, key->text))
            strings_push(arena, &wishes.baselines, key->text);
        if (key && key->type == TOML_TABLE && discovery_is_wanted(wishes.filters, bench))
            map_add(arena, &wishes.with_own_baseline, bench->kernel);
    }
    return wishes;
}

static bool is_needed(const struct wishes *wishes, const struct bench_case *bench) {
    if (!bench->function.undiscovered || bench->problem) return false;
    for (size_t i = 0; i < wishes->baselines.count; i++)
        if (case_may_have_kernel(bench, wishes->baselines.items[i])) return true;
    return discovery_is_wanted(wishes->filters, bench) || map_get(&wishes->with_own_baseline, bench->kernel);
}

static bool keep_problem(struct arena *arena, struct bench_case *bench, const struct error *err) {
    if (!error_ends_one_case(err)) return false;
    bench->problem = memcpy(arena_alloc(arena, 1, sizeof *err), err, sizeof *err);
    return true;
}

/* Sets *again if it discovered any, since the kernels of an included file may need discovery themselves. */
static bool expand_once(struct arena *arena, bool *again, struct session *session, struct suite *suite,
                        const struct origin *origin, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct wishes wishes = list_wishes(&scratch, session, suite);
    struct task *tasks = NULL;
    struct bench_case *cases = NULL;
    size_t needed = 0, count = 0;
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
        if (is_needed(&wishes, bench)) *ARENA_PUSH(&scratch, tasks, needed) = (struct task){bench, .origin = origin};
    *again = needed > 0;
    if (!needed) return true;
    if (!tasks_prebuild(session, tasks, needed, 0, err)) return false;
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        if (is_needed(&wishes, bench)) {
            progress_enter_with(&session->progress, PHASE_BUILDING, arena_strdup(session->arena, bench->id));
            struct builder builder = {arena, &session->lab.cache, origin, suite, &bench->function, {0}};
            if (hardware_meets(session->lab.offers, bench->needs, err) && discover(builder, bench, &cases, &count, err))
                continue;
            if (!keep_problem(arena, bench, err)) return false;
        }
        *ARENA_PUSH(arena, cases, count) = *bench;
    }
    return suite_replace_cases(arena, suite, cases, count, err);
}

static bool find_roles(struct arena *arena, struct session *session, struct bench_case *bench,
                       const struct origin *origin, struct error *err) {
    enum role roles[MOST_ARGS + 1];
    if (!bench || !bench->function.roles_unknown || bench->problem) return true;
    progress_enter_with(&session->progress, PHASE_BUILDING, arena_strdup(session->arena, bench->id));
    if (!roles_find(roles, &session->lab, origin, bench, err)) {
        const struct error *doubt = bench->scope->found->doubt;
        return keep_problem(arena, bench, doubt && err->kind > ERR_SKIPPED ? doubt : err);
    }
    /* Where a check does not fit the arguments, it may be the library that has changed. */
    return suite_set_roles(bench, roles, err) || fail_one_case(err) || keep_problem(arena, bench, err);
}

bool discovery_expand(struct arena *arena, struct session *session, struct suite *suite, const struct origin *origin,
                      struct error *err) {
    for (bool again = true; again;)
        if (!expand_once(arena, &again, session, suite, origin, err)) return false;
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        if (!filters_match(session->job.filters, bench->id)) continue;
        if (!find_roles(arena, session, bench, origin, err) ||
            !find_roles(arena, session, (struct bench_case *)bench->baseline, origin, err))
            return false;
    }
    return true;
}
