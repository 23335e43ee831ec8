#include "harness/measure/measure.h"

#include "base/clock.h"
#include "base/supervisor.h"
#include "harness/measure/result.h"
#include "harness/measure/sampler.h"
#include "harness/measure/visits.h"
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

static double deadline_of(const struct measurement *measurement, double share) {
    double now = clock_now();
    return now + share * (measurement->deadline - now);
}

static struct side *own_side(struct measurement *measurement) {
    return subject_side(&measurement->scratch, measurement->subject, measurement->lab, &measurement->data);
}

bool measure_alone(struct measurement *measurement, double share, struct error *err) {
    struct side *side = own_side(measurement);
    side->through_gbench = measurement->lab->through_gbench;
    return (side->program->kind->visit ? visits_sample : sample_time)(measurement->arena, measurement->result, side,
                                                                      deadline_of(measurement, share), err);
}

bool measure_counters(struct measurement *measurement, double share, struct error *err) {
    struct strings counters = measurement->subject->bench->counters;
    return !counters.count || sample_counters(measurement->arena, measurement->result, own_side(measurement), counters,
                                              deadline_of(measurement, share), err);
}

static bool opposing_side(struct measurement *measurement, struct side **side, const struct opponent *opponent,
                          struct error *err) {
    struct arena *arena = &measurement->scratch;
    struct dataset *data = arena_alloc(arena, 1, sizeof *data);
    *side = subject_side(arena, opponent->subject ? opponent->subject : measurement->subject, measurement->lab, data);
    const struct kind *ours = measurement->subject->function.kind;
    const struct kind *theirs = opponent->subject ? opponent->subject->function.kind : opponent->program->kind;
    if (!ours->visit != !theirs->visit)
        return fail(err, ERR_FAILED, "kind %s cannot be paired with kind %s", theirs->name, ours->name);
    if (opponent->subject) return subject_load_data(arena, data, opponent->subject, measurement->lab, err);
    (*side)->program = opponent->program;
    *data = measurement->data;
    for (size_t i = 0; i < data->count; i++) data->buffers[i].accepted = NULL;
    return true;
}

bool measure_against(struct measurement *measurement, struct comparison *comparison, const struct opponent *opponent,
                     double share, struct error *err) {
    struct case_result *result = measurement->result->metric_count ? NULL : measurement->result;
    struct pairing *pairing = arena_alloc(&measurement->scratch, 1, sizeof *pairing);
    double deadline = deadline_of(measurement, share);
    pairing->sides[HEAD] = own_side(measurement);
    pairing->judge.threshold = opponent->threshold;
    pairing->judge.rivals = opponent->rivals;
    bool loaded = opposing_side(measurement, &pairing->sides[BASE], opponent, err);
    bool visits = pairing->sides[HEAD]->program->kind->visit || pairing->sides[BASE]->program->kind->visit;
    if (loaded && (visits ? visits_pair : pair_sample)(measurement->arena, result, pairing, deadline, err)) {
        *comparison = pairing->judge.comparison;
        return true;
    }
    if (loaded ? !pairing->base_failed : !error_ends_one_case(err)) return false;
    error_add_context(err, "the other build");
    *comparison = comparison_refused(error_message(measurement->arena, err));
    if (result) result->notes = (struct strings){0};
    return !result || measure_alone(measurement, share, err);
}
