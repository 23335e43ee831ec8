/* The gates on the cost of a build. A recorded cost may be from a noisy hour, so it only raises a suspicion, and the
 * verdict comes from building both sides again. */
#include "harness/jobs/gates.h"

#include "base/stats.h"
#include "harness/build/rebuild.h"
#include "harness/measure/result.h"

#include <math.h>

/* By how many pairs one answer must lead. Builds in turns meet different states of the machine, and so need more. */
enum { LEAD_TOGETHER = 3, LEAD_IN_TURNS = 6, LEAD_OF_MEMORY = 2, MOST_REBUILDS = 3 * LEAD_IN_TURNS };
enum { BASE_BUILD, HEAD_BUILD };

struct inquiry {
    struct growth *growth;
    bool is_time;
    struct arena *arena;               /* for the reason */
    const struct builder *builders[2]; /* the base's is NULL if it cannot be built again */
    double recorded[2];                /* 0 if unknown */
    double noise;                      /* the largest factor between two builds of the same thing */
    bool is_together;
    double values[2][MOST_REBUILDS], ratios[MOST_REBUILDS];
    size_t pairs;
};

static const char *second_data(struct arena *arena, const struct session *session) {
    return path_join(arena, session->host.data, "rebuild");
}

void rebuilder_close(struct rebuilder *rebuilder) {
    if (rebuilder->second) file_remove_tree(rebuilder->second->lab.cache.folder, ERROR_IGNORED);
    arena_free(&rebuilder->arena);
}

static struct session *second_session(struct arena *arena, const struct session *session) {
    struct session *second = memcpy(arena_alloc(arena, 1, sizeof *second), session, sizeof *second);
    second->host.data = second_data(arena, session);
    second->lab.cache = cache_open(arena, second->host.data, session->lab.cache.machine);
    second->job.done = (struct strings){0};
    return second;
}

static bool open_commit(struct rebuilder *own, const char *commit, struct error *err) {
    if (own->commit && text_equal(own->commit, commit)) return true;
    if (!own->second) own->second = second_session(&own->arena, own->session);
    own->commit = arena_strdup(&own->arena, commit);
    bool ok = revision_open(&own->revision, &own->arena, own->second, own->second->job.suites, own->commit, err);
    own->problem = ok ? NULL : error_message(&own->arena, err);
    return ok || err->kind != ERR_INTERRUPTED;
}

/* Gives the builder, or else the reason. */
static bool find_base(const struct builder **builder, const char **problem, const struct level *level,
                      struct measurement *measurement, const struct gate_base *base, struct error *err) {
    struct rebuilder *own = base->rebuilder;
    *builder = base->builder;
    *problem = "a file of the suite that no commit holds has been edited";
    if (*builder || !level->commit || (base->suite && !text_equal(base->suite, level->suite ? level->suite : "")))
        return true;
    if (!open_commit(own, level->commit, err)) return false;
    *problem = own->problem ? own->problem : "it has no such case now";
    for (size_t i = 0; !own->problem && i < own->revision.task_count; i++) {
        const struct task *task = &own->revision.tasks[i];
        if (!text_equal(task->bench->id, measurement->subject->bench->id)) continue;
        struct builder *found = arena_alloc(&measurement->scratch, 1, sizeof *found);
        *found = (struct builder){NULL, &own->session->lab.cache, task->origin, task->bench->suite,
                                  .function = &task->bench->function};
        *builder = found;
    }
    return true;
}

static double value_of(const struct inquiry *at, const struct build_cost *cost) {
    return at->is_time ? cost->cpu_time : cost->peak_memory;
}

static double ratio_of(const struct inquiry *at, double base, double head) {
    return fmax(head, at->growth->floor) / fmax(base, at->growth->floor);
}

/* NaN if either is unknown. */
static double recorded_ratio(const struct inquiry *at) {
    const double *recorded = at->recorded;
    return recorded[BASE_BUILD] > 0 && recorded[HEAD_BUILD] > 0
               ? ratio_of(at, recorded[BASE_BUILD], recorded[HEAD_BUILD])
               : NAN;
}

/* Two builds at once may fail for lack of memory, so then they go in turns. *side is the one that failed. */
static bool build_pair(struct inquiry *at, size_t *side, struct error *err) {
    struct build_cost costs[2];
    double extra_timeout = 2 * BUILD_NOISE * (at->recorded[BASE_BUILD] + at->recorded[HEAD_BUILD]);
    if (at->is_together && !rebuild_together(costs, at->builders, extra_timeout, err)) {
        if (!error_ends_one_case(err)) return false;
        at->is_together = false;
    }
    for (size_t i = 0; !at->is_together && i < 2; i++) {
        *side = (i + at->pairs) % 2;
        if (!rebuild_alone(&costs[*side], at->builders[*side], err)) return false;
    }
    for (size_t i = 0; i < 2; i++) at->values[i][at->pairs] = value_of(at, &costs[i]);
    at->ratios[at->pairs++] = ratio_of(at, value_of(at, &costs[BASE_BUILD]), value_of(at, &costs[HEAD_BUILD]));
    return true;
}

/* GATE_NONE while it is open. One pair is enough where it is plain, and the recorded builds say the same. */
static enum gate_verdict verdict_of_pairs(const struct inquiry *at) {
    double limit = at->growth->limit, first = at->ratios[0], recorded = recorded_ratio(at);
    int needed = !at->is_time ? LEAD_OF_MEMORY : at->is_together ? LEAD_TOGETHER : LEAD_IN_TURNS, lead = 0;
    if (at->pairs == 1 && first > limit * at->noise && recorded > limit * at->noise) return GATE_EXCEEDED;
    if (at->pairs == 1 && at->is_together && fabs(log(first)) < log(limit) / 2 && recorded <= limit) return GATE_WITHIN;
    for (size_t i = 0; i < at->pairs; i++) lead += ratio_exceeds(at->ratios[i], limit) ? 1 : -1;
    if (lead >= needed) return GATE_EXCEEDED;
    if (lead <= 1 - needed) return GATE_WITHIN;
    return at->pairs >= (size_t)needed * 3 ? GATE_INCONCLUSIVE : GATE_NONE;
}

/* The values of the pair with the median ratio. */
static void take_median_pair(const struct inquiry *at) {
    double median = stats_median(at->ratios, at->pairs);
    size_t best = 0;
    for (size_t i = 1; i < at->pairs; i++)
        if (fabs(at->ratios[i] - median) < fabs(at->ratios[best] - median)) best = i;
    growth_compare(at->growth, at->values[BASE_BUILD][best], at->values[HEAD_BUILD][best]);
    at->growth->rebuilds = at->pairs;
}

static void doubt(struct growth *growth, const char *reason) {
    growth->verdict = GATE_INCONCLUSIVE;
    growth->reason = reason;
}

/* Pairs that are alike prove nothing if neither side repeats its recorded build. */
static void check_repetition(const struct inquiry *at) {
    struct growth *growth = at->growth;
    double noise = fmax(at->noise, growth->limit);
    if (growth->verdict != GATE_WITHIN || !(recorded_ratio(at) > growth->limit * at->noise)) return;
    if (ratio_of(at, at->recorded[BASE_BUILD], growth->base) > noise)
        doubt(growth,
              UNREPEATABLE_BASE "it too costs far more now, as after an update of a tool outside the repository");
    else if (ratio_of(at, growth->base, at->recorded[BASE_BUILD]) > noise)
        doubt(growth, UNREPEATABLE_BASE "both sides now cost far less than they did, as with a generator's own cache");
}

static bool refuse_for_error(const struct inquiry *at, const struct error *err) {
    growth_refuse(at->growth, arena_printf(at->arena, "building it again: %s", error_message(at->arena, err)));
    return error_ends_one_case(err);
}

/* Against the base's recorded cost, only what no noise explains is sure. The head counts by its cheapest build. */
static bool judge_head_alone(struct inquiry *at, const char *problem, struct error *err) {
    struct growth *growth = at->growth;
    const char *reason = arena_printf(at->arena, UNREPEATABLE_BASE "%s", problem);
    double base = at->recorded[BASE_BUILD], head = at->recorded[HEAD_BUILD];
    size_t builds = 0;
    if (base == 0) return growth_refuse(growth, reason), true;
    for (; builds < LEAD_OF_MEMORY && (head == 0 || ratio_exceeds(ratio_of(at, base, head), growth->limit)); builds++) {
        struct build_cost cost;
        if (!rebuild_alone(&cost, at->builders[HEAD_BUILD], err)) return refuse_for_error(at, err);
        head = head > 0 ? fmin(head, value_of(at, &cost)) : value_of(at, &cost);
    }
    growth_compare(growth, base, head);
    growth->rebuilds = builds;
    if (growth->ratio <= growth->limit * at->noise && growth->ratio * at->noise > growth->limit) doubt(growth, reason);
    return true;
}

static bool judge_pairs(struct inquiry *at, struct error *err) {
    enum gate_verdict verdict = GATE_NONE;
    at->is_together = at->is_time && rebuild_can_overlap(at->builders[BASE_BUILD], at->builders[HEAD_BUILD]);
    while (verdict == GATE_NONE) {
        size_t side = HEAD_BUILD;
        if (build_pair(at, &side, err))
            verdict = verdict_of_pairs(at);
        else if (side == BASE_BUILD && error_ends_one_case(err))
            return judge_head_alone(at, error_message(at->arena, err), err);
        else
            return refuse_for_error(at, err);
    }
    take_median_pair(at);
    if (verdict == GATE_INCONCLUSIVE) doubt(at->growth, "the builds fell on both sides of the limit");
    check_repetition(at);
    return true;
}

static bool rebuild(struct inquiry *at, const struct level *level, struct measurement *measurement,
                    const struct gate_base *base, struct error *err) {
    struct progress *progress = &base->rebuilder->session->progress;
    enum run_phase before = progress_enter(progress, PHASE_BUILDING);
    const char *problem = NULL;
    progress_doing(progress, "building again");
    bool ok = find_base(&at->builders[BASE_BUILD], &problem, level, measurement, base, err) &&
              (at->builders[BASE_BUILD] ? judge_pairs(at, err) : judge_head_alone(at, problem, err));
    progress_enter(progress, before);
    return ok;
}

/* Memory does not depend on the hour, so a ratio that is no surprise in either direction stands. */
static bool is_plain(const struct inquiry *at) {
    double ratio = recorded_ratio(at), limit = at->growth->limit, head = at->recorded[HEAD_BUILD];
    if (isnan(ratio)) return false;
    return head <= at->growth->floor || (!at->is_time && ratio <= limit && ratio * limit >= 1);
}

static bool is_build(const char *id, const struct build_cost *cost) {
    return id && text_equal(id, cost->id.hex);
}

bool gate_build_cost(struct growth *growth, enum gated_metric metric, struct measurement *measurement,
                     const struct gate_base *base, struct error *err) {
    const struct build_cost *cost = &measurement->subject->cost;
    const struct level *level = &base->levels[metric];
    struct rebuilder *rebuilder = base->rebuilder;
    struct inquiry at = {growth, metric == GATED_BUILD_CPU_TIME, &rebuilder->arena,
                         .builders[HEAD_BUILD] = &measurement->subject->builder};
    at.noise = at.is_time ? BUILD_NOISE : 1;
    at.recorded[BASE_BUILD] = level->is_known ? level->value : 0;
    at.recorded[HEAD_BUILD] = value_of(&at, cost);
    if (!cost->steps) return growth_refuse(growth, cost_why_absent(cost)), true;
    if (is_build(level->build, cost) || is_build(level->passed, cost)) {
        if (!is_build(level->build, cost)) growth->base_commit = base->previous_commit;
        return growth_compare(growth, at.recorded[HEAD_BUILD], at.recorded[HEAD_BUILD]), true;
    }
    if (is_plain(&at)) return growth_compare(growth, at.recorded[BASE_BUILD], at.recorded[HEAD_BUILD]), true;
    const char *key =
        arena_printf(&measurement->scratch, "%s %g %s %s %s", growth->metric, growth->limit, cost->id.hex,
                     level->build ? level->build : measurement->result->id, level->commit ? level->commit : "");
    struct growth *known = map_get(&rebuilder->growths, key);
    if (!known && !rebuild(&at, level, measurement, base, err)) return false;
    if (!known) *(known = map_obtain(&rebuilder->arena, &rebuilder->growths, key, sizeof *known)) = *growth;
    *growth = *known;
    growth->base_commit = growth->ratio > 0 ? level->commit : NULL;
    return true;
}
