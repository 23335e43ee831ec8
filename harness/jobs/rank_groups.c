/* Which cases are ranked against each other. */
#include "base/suggest.h"
#include "harness/jobs/parts.h"
#include "harness/measure/ranking.h"
#include "harness/suite/kind.h"

/* No parameter can have this name, so --over takes it for the kernels. */
static const char KERNEL[] = "kernel";

struct grouping {
    struct arena *arena;
    struct strings over;
    bool over_kernels;
    struct map counts; /* by "SUITE" and by "SUITE/PARAM": how many of the suite's tasks there are, and have it */
};

static size_t *count_of(struct grouping *grouping, const struct suite *suite, const char *param) {
    SCRATCH_ARENA(scratch);
    const char *key = arena_printf(&scratch, "%s\n%s", suite->file, param);
    return map_obtain(grouping->arena, &grouping->counts, key, sizeof(size_t));
}

/* Ids leave out the parameters at their default. Kernels may differ in their defaults, though, so a parameter that they
 * all have counts by its value. One that only some kernels have is their own affair while it is at its default. */
static bool tells_groups_apart(struct grouping *grouping, const struct bench_case *bench, const struct param *param) {
    if (strings_contain(grouping->over, param->name)) return false;
    if (!grouping->over_kernels) return !param->is_default;
    if (text_equal(param->name, "threads")) return !text_equal(param->text, "1");
    if (text_equal(param->name, "cache")) return bench->cold;
    return !param->is_default ||
           *count_of(grouping, bench->suite, param->name) == *count_of(grouping, bench->suite, "");
}

/* Like an id, without what is ranked over. */
static const char *group_name(struct grouping *grouping, const struct bench_case *bench) {
    struct text name = {0};
    case_id_append(&name, bench->suite->name);
    if (!grouping->over_kernels) {
        text_append(&name, "/", 1);
        case_id_append(&name, bench->kernel);
    }
    for (const struct param *param = bench->params; param < bench->params + bench->param_count; param++) {
        if (!tells_groups_apart(grouping, bench, param)) continue;
        text_printf(&name, "/%s=", param->name);
        case_id_append(&name, param->text);
    }
    return text_finish(&name, grouping->arena);
}

static bool count_params(struct grouping *grouping, const struct revision *revision, struct error *err) {
    struct strings known = STRINGS(grouping->arena, KERNEL);
    for (const struct task *task = revision->tasks; task < revision->tasks + revision->task_count; task++) {
        ++*count_of(grouping, task->bench->suite, "");
        for (size_t i = 0; i < task->bench->param_count; i++) {
            ++*count_of(grouping, task->bench->suite, task->bench->params[i].name);
            strings_push_once(grouping->arena, &known, task->bench->params[i].name);
        }
    }
    for (size_t i = 0; i < grouping->over.count; i++) {
        const char *name = grouping->over.items[i];
        if (strings_contain(known, name)) continue;
        error_set(err, ERR_INPUT, "--over: no case has a parameter \"%s\"", name);
        return suggest_hint(err, name, known);
    }
    return true;
}

/* A case that could not be discovered may have had the parameter, and its failure must show. */
static bool is_variant(const struct grouping *grouping, const struct bench_case *bench) {
    for (size_t i = 0; i < bench->param_count; i++)
        if (strings_contain(grouping->over, bench->params[i].name)) return true;
    return grouping->over_kernels || bench->problem;
}

static bool join(struct arena *arena, struct task_group *group, struct task task, struct error *err) {
    *ARENA_PUSH(arena, group->tasks, group->count) = task;
    const struct bench_case *first = group->tasks[0].bench;
    if (group->count > MOST_VARIANTS)
        error_set(err, ERR_INPUT, "%s has more than %d variants", group->name, MOST_VARIANTS);
    else if (!text_equal(first->function.kind->engine, task.bench->function.kind->engine))
        error_set(err, ERR_INPUT, "%s, of kind %s, is not timed in the same way as %s, of kind %s", task.bench->id,
                  task.bench->function.kind->name, first->id, first->function.kind->name);
    else
        return true;
    return fail_hint(err, "choose the variants with --filter");
}

bool rank_groups(struct task_group **groups, size_t *count, const struct revision *revision, struct error *err) {
    struct arena *arena = revision->arena;
    struct strings given = revision->session->job.over;
    struct grouping grouping = {arena, .over = strings_split(arena, strings_join(arena, given, ","), ", ")};
    struct map by_name = {0};
    if (given.count && !grouping.over.count) return fail(err, ERR_INPUT, "--over needs the name of a parameter");
    grouping.over_kernels = !given.count || strings_contain(grouping.over, KERNEL);
    if (!count_params(&grouping, revision, err)) return false;
    *groups = arena_alloc(arena, revision->task_count, sizeof **groups);
    *count = 0;
    for (const struct task *task = revision->tasks; task < revision->tasks + revision->task_count; task++) {
        if (!is_variant(&grouping, task->bench)) continue;
        const char *name = group_name(&grouping, task->bench);
        struct task_group *group = map_get(&by_name, name);
        if (!group) map_put(arena, &by_name, name, group = &(*groups)[(*count)++]);
        group->name = name;
        if (!join(arena, group, *task, err)) return false;
    }
    return true;
}
