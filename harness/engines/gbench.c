/* Engine "gbench": in the worker, Google Benchmark chooses the number of calls and reads the clock. */
#include "harness/engines/engines.h"

#include <math.h>

/* A shorter call tells nothing about the time that restoring and flushing take. */
static const double SHORTEST_TELLING_CALL = 10e-6;

static bool start(struct sample *sample, struct error *err) {
    sample->side->words = STRINGS(sample->arena, "engine_module", worker_sibling(sample->arena, "bench-gbench.so"));
    return batches_start(sample, err);
}

/* Google Benchmark's search for the number of calls is the warm-up, and takes about as long as its final run. */
static bool run(struct sample *sample, struct error *err) {
    const struct run_reply *reply = &sample->side->worker.reply.run;
    /* It counts only the timed part towards its minimum, not the restoring or flushing that the checked call showed. */
    double timed_share = reply->wall > SHORTEST_TELLING_CALL ? reply->seconds[0] / reply->wall : 1;
    double min_time = fmax(1e-6, timed_share * batches_process_length(sample->trial) / 2.5);
    if (!side_run(sample->side, (struct request){.batches = 1, .min_time = min_time}, err)) return false;
    double seconds = reply->seconds[0] / (double)reply->calls;
    sample->batch = sample->calls = reply->calls;
    case_add_metric(sample->arena, &sample->result, MEASURED_TIME, &seconds, 1);
    return true;
}

const struct engine gbench_engine = {.name = "gbench",
                                     .replaces = "batches",
                                     .start = start,
                                     .call = batches_call,
                                     .run = run,
                                     .finish = batches_observe};
