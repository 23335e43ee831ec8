#include "harness/measure/measure.h"

#include "base/clock.h"
#include "base/supervisor.h"
#include "harness/measure/driver.h"
#include "harness/measure/result.h"
#include "harness/suite/kind.h"

bool measurement_begin(struct measurement *measurement, struct arena *arena, struct case_result *result,
                       const struct subject *subject, const struct lab *lab, double seconds, struct error *err) {
    *measurement = (struct measurement){arena, .result = result, .subject = subject, .lab = lab,
                                        .deadline = clock_now() + seconds};
    return subject_load_data(&measurement->scratch, &measurement->data, subject, lab, err);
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

bool measure_alone(struct measurement *measurement, double share, struct error *err) {
    struct experiment experiment = plan_alone(measurement, measurement->subject->function.kind->engine, share);
    const struct engine *chosen = measurement->lab->chosen_engine;
    if (chosen && text_equal(chosen->replaces, experiment.engine->name)) experiment.engine = chosen;
    return driver_run(measurement->arena, measurement->result, &experiment, err);
}

/* Each pass counts those that the CPU can count together. */
bool measure_counters(struct measurement *measurement, double share, struct error *err) {
    struct case_result *result = measurement->result;
    struct experiment experiment = plan_alone(measurement, "counters", share);
    experiment.least = 1;
    experiment.most = LEAST_PROCESSES;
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

static bool load_other(struct measurement *measurement, struct side **side, const struct other_side *other,
                       struct error *err) {
    struct arena *arena = &measurement->scratch;
    struct dataset *data = arena_alloc(arena, 1, sizeof *data);
    *side = subject_side(arena, other->subject ? other->subject : measurement->subject, measurement->lab, data);
    const struct kind *ours = measurement->subject->function.kind;
    const struct kind *theirs = other->subject ? other->subject->function.kind : other->program->kind;
    if (!text_equal(ours->engine, theirs->engine))
        return fail(err, ERR_FAILED, "kind %s cannot be paired with kind %s", theirs->name, ours->name);
    if (other->subject) return subject_load_data(arena, data, other->subject, measurement->lab, err);
    (*side)->program = other->program;
    *data = measurement->data;
    for (size_t i = 0; i < data->count; i++) data->buffers[i].accepted = NULL;
    return true;
}

bool measure_against(struct measurement *measurement, struct comparison *comparison, const struct other_side *other,
                     double share, struct error *err) {
    struct case_result *result = measurement->result, unwanted = {0};
    struct experiment pair = plan_alone(measurement, measurement->subject->function.kind->engine, share);
    bool is_measured = result->metric_count > 0;
    pair.count = 2;
    pair.evidence[BASE] = evidence_new(measurement->arena, other->standard);
    pair.failed_side = BASE;
    if (load_other(measurement, &pair.sides[BASE], other, err) &&
        driver_run(measurement->arena, is_measured ? &unwanted : result, &pair, err)) {
        *comparison = *evidence_verdict(pair.evidence[BASE]);
        if (pair.note) strings_push(measurement->arena, &result->notes, pair.note);
        return true;
    }
    if (pair.failed_side == HEAD || !error_ends_one_case(err)) return false;
    error_add_context(err, "the other build");
    *comparison = comparison_refused(error_message(measurement->arena, err));
    if (!is_measured) result->notes = (struct strings){0};
    return is_measured || measure_alone(measurement, share, err);
}
