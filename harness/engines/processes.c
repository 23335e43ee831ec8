/* Engine "processes": for whole programs and for designs on a device, of which two builds cannot be alive at once.
 * The sides run one after the other, and the kind says how: see `start`, `run` and `finish` in its struct.
 * They find in sample->seconds how long the run should take. */
#include "harness/engines/engines.h"
#include "harness/measure/observe.h"
#include "harness/suite/kind.h"

#include <math.h>

static const double LONGEST_RUN = 0.2;
/* Many short runs of a pair see less of the machine's drift than few long ones. */
static const double RUNS_ALONE = 12, RUNS_IN_PAIRS = 200;

static bool start(struct sample *sample, struct error *err) {
    const struct kind *kind = sample->side->program->kind;
    sample->seconds =
        fmin(LONGEST_RUN, sample->trial->budget / (sample->trial->count > 1 ? RUNS_IN_PAIRS : RUNS_ALONE));
    sample->only_timed_calls = !kind->start;
    return !kind->start || kind->start(sample, err);
}

static bool run(struct sample *sample, struct error *err) {
    return sample->side->program->kind->run(sample, err);
}

static bool finish(struct sample *sample, struct error *err) {
    const struct kind *kind = sample->side->program->kind;
    if (sample->is_observed) observe_cpus(sample, bitmap_new(sample->arena));
    return !kind->finish || kind->finish(sample, err);
}

const struct engine processes_engine = {
    .name = "processes", .warms_up = true, .start = start, .call = batches_call, .run = run, .finish = finish};
