#include "harness/measure/measure.h"

#include "base/clock.h"
#include "base/supervisor.h"
#include "harness/measure/accuracy.h"
#include "harness/measure/counted.h"
#include "harness/measure/counts.h"
#include "harness/measure/driver.h"
#include "harness/measure/moving.h"
#include "harness/measure/result.h"
#include "harness/measure/tail.h"
#include "harness/suite/kind.h"

#include <math.h>

/* The budget of a brief measurement. An engine sizes a process for about eleven in a budget, and only one is run. */
static const double BRIEF_BUDGET = 0.11;

bool measurement_begin(struct measurement *measurement, struct arena *arena, struct case_result *result,
                       const struct subject *subject, const struct lab *lab, double seconds, struct error *err) {
    double start = clock_now();
    *measurement = (struct measurement){
        arena, .result = result, .subject = subject, .lab = lab, .deadline = start + seconds, .unpaired_share = 1};
    bool ok = subject_load_data(&measurement->scratch, &measurement->data, subject, lab, err);
    measurement->set_up = clock_now() - start;
    return ok;
}

void measurement_end(struct measurement *measurement) {
    supervisor_end_descendants();
    arena_free(&measurement->scratch);
}

static struct experiment plan_alone(struct measurement *measurement, const char *engine, double share) {
    double now = clock_now();
    return (struct experiment){
        .engine = measurement->lab->find_engine(engine),
        .sides = {subject_side(&measurement->scratch, measurement->subject, measurement->lab, &measurement->data)},
        .count = 1,
        .deadline = now + share * (measurement->deadline - now),
        .least = LEAST_PROCESSES,
        .most = MOST_PROCESSES,
    };
}

/* What cannot be counted still runs once, since it may be wrong, or report counts of its own. */
static bool count_alone(struct measurement *measurement, struct error *err) {
    const struct subject *subject = measurement->subject;
    struct case_result *result = measurement->result;
    struct experiment once = plan_alone(measurement, subject->function.kind->engine, 0);
    once.least = once.most = 1;
    if (result->sampling) return true;
    if (!counts_refusal(&measurement->scratch, subject->function.kind))
        return counted_measure(measurement->arena, result, once.sides[HEAD], subject->bench->counters, err);
    if (!driver_run(measurement->arena, result, &once, err)) return false;
    counted_keep_own(measurement->arena, result, subject->function.kind);
    return true;
}

bool measure_alone(struct measurement *measurement, double share, struct error *err) {
    if (measurement->lab->counts) return count_alone(measurement, err);
    if (measurement->result->metric_count) return true;
    struct experiment experiment = plan_alone(measurement, measurement->subject->function.kind->engine, share);
    const struct engine *chosen = measurement->lab->chosen_engine;
    if (chosen && text_equal(chosen->replaces, experiment.engine->name)) experiment.engine = chosen;
    return driver_run(measurement->arena, measurement->result, &experiment, err);
}

bool measure_unpaired(struct measurement *measurement, double share, struct error *err) {
    return measure_alone(measurement, share * measurement->unpaired_share, err);
}

static double brief_share(const struct measurement *measurement, double share) {
    return fmin(share, BRIEF_BUDGET / fmax(BRIEF_BUDGET, measurement->deadline - clock_now()));
}

bool measure_unchanged(struct measurement *measurement, double share, struct error *err) {
    struct case_result *result = measurement->result;
    if (!measurement->may_be_brief || measurement->lab->chosen_engine || measurement->lab->counts ||
        result->metric_count)
        return measure_unpaired(measurement, share, err);
    struct experiment experiment = plan_alone(measurement, measurement->subject->function.kind->engine,
                                              brief_share(measurement, share * measurement->unpaired_share));
    experiment.least = experiment.most = 1;
    if (!driver_run(measurement->arena, result, &experiment, err)) return false;
    json_object_set_new(result->sampling, SAMPLING_BRIEF, json_true());
    return true;
}

double measurement_further_share(const struct measurement *measurement, double share) {
    return case_sampling_has(measurement->result, SAMPLING_BRIEF) ? brief_share(measurement, share) : share;
}

/* Each pass counts those that the CPU can count together. */
bool measure_counters(struct measurement *measurement, double share, struct error *err) {
    struct case_result *result = measurement->result;
    struct experiment experiment = plan_alone(measurement, "counters", measurement_further_share(measurement, share));
    experiment.least = 1;
    experiment.most = case_sampling_has(result, SAMPLING_BRIEF) ? 1 : LEAST_PROCESSES;
    for (struct strings waiting = measurement->subject->bench->counters; waiting.count;) {
        struct strings pass = experiment.sides[HEAD]->counters = waiting;
        if (!driver_run(measurement->arena, result, &experiment, err)) return false;
        waiting = (struct strings){0};
        for (const char **name = pass.items; name < pass.items + pass.count; name++)
            if (!case_metric(result, *name) && !json_object_get(result->absent, *name))
                strings_push(&measurement->scratch, &waiting, *name);
    }
    return true;
}

bool measurement_load_other(struct measurement *measurement, struct side **side, const struct other_side *other,
                            struct error *err) {
    struct arena *arena = &measurement->scratch;
    struct dataset *data = arena_alloc(arena, 1, sizeof *data);
    *side = subject_side(arena, other->subject ? other->subject : measurement->subject, measurement->lab, data);
    (*side)->set_up_cost = measurement->subject->set_up_cost;
    const struct kind *ours = measurement->subject->function.kind;
    const struct kind *theirs = other->subject ? other->subject->function.kind : other->program->kind;
    if (!text_equal(ours->engine, theirs->engine))
        return fail(err, ERR_FAILED, "kind %s cannot be paired with kind %s", theirs->name, ours->name);
    if (other->subject && !subject_load_data(arena, data, other->subject, measurement->lab, err)) return false;
    if (!other->subject) {
        (*side)->program = other->program;
        *data = dataset_share(&measurement->data);
    }
    data->keeps_outputs = measurement->data.keeps_outputs;
    return true;
}

static struct accuracy accuracy_against(const struct measurement *measurement, const struct other_side *other,
                                        const struct side *side) {
    bool has_same_inputs =
        !other->subject || text_equal(other->subject->workload.hex, measurement->subject->workload.hex);
    return accuracy_of_pair(&measurement->data, side->data, has_same_inputs);
}

bool measure_once(struct measurement *measurement, struct case_result *result, const struct other_side *other,
                  struct error *err) {
    struct experiment once = plan_alone(measurement, measurement->subject->function.kind->engine, 0);
    once.least = once.most = 1;
    if (other && !measurement_load_other(measurement, &once.sides[HEAD], other, err)) return false;
    once.sides[HEAD]->weighs_exactly = true;
    return driver_run(&measurement->scratch, result, &once, err);
}

static bool plan_moves(const struct measurement *measurement, struct experiment *pair, const struct other_side *other,
                       struct error *err) {
    SCRATCH_ARENA(arena);
    const struct artifact *own = &measurement->subject->bundle.facts.artifact;
    const struct metric *time = case_metric(measurement->result, "time");
    double call = time ? time->value : 0,
           least = moving_least_seconds(call, set_up_usual_seconds(measurement->subject->set_up_cost));
    if (least > other->most_seconds)
        return fail(err, ERR_FAILED, "that needs about %s more of --time", clock_format_duration(&arena, least));
    return moving_plan(pair->sides[HEAD], own, other->artifact, call, err) &&
           moving_plan(pair->sides[BASE], other->artifact, own, call, err);
}

/* A copy of code that fails, even once, says nothing against the build as shipped, and no ratio of it is trusted. */
static bool run_moving(struct measurement *measurement, struct pairing *pairing, struct experiment *pair,
                       const struct other_side *other, struct error *err) {
    struct arena *arena = &measurement->scratch;
    if (!plan_moves(measurement, pair, other, err)) return false;
    bool ok = driver_run(arena, &(struct case_result){0}, pair, err);
    if (ok && !pair->note) pairing->comparison = *evidence_verdict(pairing->evidence);
    if (ok ? !pair->note : !error_ends_one_case(err)) return ok;
    const char *cause = ok ? "the other build failed at some" : text_until(arena, err->cause, ";\n");
    error_set(err, ERR_FAILED, "a copy of its code failed, as with C++ exceptions or pointers to code on the heap: %s",
              cause);
    return false;
}

static bool count_against(struct measurement *measurement, struct comparison *comparison,
                          const struct other_side *other, struct error *err) {
    struct side *base = NULL;
    if (measurement_load_other(measurement, &base, other, err)) {
        if (!counted_compare(measurement->arena, comparison, measurement->result, base, other->standard.threshold, err))
            return false;
        if (base->calls) comparison->accuracy = accuracy_against(measurement, other, base);
        return true;
    }
    error_add_context(err, "the other build");
    *comparison = comparison_refused(error_message(measurement->arena, err));
    return error_ends_one_case(err);
}

/* Sets the pairing's comparison. */
static bool take_pairs(struct measurement *measurement, struct pairing *pairing, const struct other_side *other,
                       double share, struct error *err) {
    struct case_result *result = measurement->result, later = {0};
    /* A program's own count of instructions may be noisy, so it is paired as usual. */
    if (measurement->lab->counts && (result->counts || counted_absent(result)))
        return count_against(measurement, &pairing->comparison, other, err);
    struct experiment pair = plan_alone(measurement, measurement->subject->function.kind->engine, share);
    bool is_measured = result->metric_count > 0;
    double start = clock_now();
    if (other->seconds > 0) pair.deadline = start + other->seconds;
    pair.count = 2;
    pair.evidence[BASE] = pairing->evidence;
    pair.failed_side = BASE;
    bool loaded = measurement_load_other(measurement, &pair.sides[BASE], other, err);
    pairing->set_up = measurement->set_up + clock_now() - start;
    if (other->moves_code) {
        if (loaded && run_moving(measurement, pairing, &pair, other, err)) return true;
        pairing->comparison =
            comparison_refused(text_clean(measurement->arena, arena_strdup(measurement->arena, err->cause)));
        return error_ends_one_case(err);
    }
    if (loaded && driver_run(measurement->arena, is_measured ? &later : result, &pair, err)) {
        struct comparison *comparison = &pairing->comparison;
        *comparison = *evidence_verdict(pairing->evidence);
        comparison->accuracy = accuracy_against(measurement, other, pair.sides[BASE]);
        if (comparison->seconds_needed > 0)
            comparison->seconds_needed = (comparison->seconds_needed + pairing->set_up) / share;
        tail_adopt(measurement->arena, result, &later);
        if (pair.note) strings_push(measurement->arena, &result->notes, pair.note);
        return true;
    }
    if (pair.failed_side == HEAD || !error_ends_one_case(err)) return false;
    error_add_context(err, "the other build");
    pairing->comparison = comparison_refused(error_message(measurement->arena, err));
    if (!is_measured) result->notes = (struct strings){0};
    return measure_alone(measurement, share, err);
}

static bool begin_pairing(struct measurement *measurement, struct pairing **out, const struct other_side *other,
                          double share, struct error *err) {
    struct arena *arena = measurement->arena;
    struct pairings *pairings = measurement->pairings;
    struct pairing *pairing = *out = arena_alloc(arena, 1, sizeof *pairing);
    struct standard standard = other->standard;
    standard.may_resume = pairings && pairings->may_resume && !measurement->resumed && !other->is_brief;
    pairing->evidence = evidence_new(arena, standard);
    if (!take_pairs(measurement, pairing, other, share, err)) return false;
    if (!pairings) return true;
    pairing->name = arena_strdup(arena, other->name);
    pairing->other = *other;
    if (other->program) pairing->other.program = program_copy(arena, other->program);
    pairing->is_open = standard.may_resume && pairing->comparison.verdict == VERDICT_INCONCLUSIVE;
    pairing->next = pairings->first;
    pairings->first = pairing;
    return true;
}

bool measure_against(struct measurement *measurement, struct comparison *comparison, const struct other_side *other,
                     double share, struct error *err) {
    measurement->data.keeps_outputs = true;
    if (measurement->lab->counts && !count_alone(measurement, err)) return false;
    struct pairing *pairing = measurement->pairings ? measurement->pairings->first : NULL;
    while (pairing && !text_equal(pairing->name, other->name)) pairing = pairing->next;
    bool ok = !pairing ? begin_pairing(measurement, &pairing, other, share, err)
                       : pairing != measurement->resumed || take_pairs(measurement, pairing, other, share, err);
    if (ok) *comparison = pairing->comparison;
    return ok;
}

bool pairing_resume(struct pairing *pairing) {
    pairing->is_open = false;
    return evidence_resume(pairing->evidence);
}
