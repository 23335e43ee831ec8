/* Engine "batches": a worker calls the kernel in a loop, and reads the clock around each batch of calls. Several sides
 * take short turns on the same cores and physical pages, so whatever slows the machine slows them all. */
#include "base/clock.h"
#include "base/stats.h"
#include "harness/engines/engines.h"
#include "harness/measure/observe.h"

#include <math.h>

/* A batch dwarfs the cost of reading the clock, yet most batches see no interrupt. */
static const double BATCH_SECONDS = 1e-3, REQUEST_SECONDS = 20e-3, WARM_UP_SHARE = 0.2;
/* Shorter in a turn, so that many batches see no interference at all. */
static const double TURN_BATCH_SECONDS = 0.2e-3;
/* Of the timed part. Neighbouring turns share the machine's state only while they are short, but where calls are long,
 * a turn of several wastes less on its untimed one. */
static const double SHORTEST_TURN = 0.7e-3, LONGEST_TURN = 8e-3, TURNS_IN_BUDGET = 200;
/* A sliced turn ends with a stretch in which one side runs alone, so it has several calls where they are short. */
static const double SLICED_TURN = 30e-3;
/* Shorter slices follow the machine more closely, and lose more to refilling the caches. */
static const double SLICE_SECONDS = 0.3e-3;

uint64_t batches_scale(uint64_t calls, double wall, double target) {
    return (uint64_t)fmax(1, (double)calls * fmin(10, target / fmax(wall, 1e-9)));
}

double batches_process_length(const struct trial *trial) {
    return fmax(fmin(trial->budget / 11, 0.2), fmax(trial->budget / 100, 1e-4));
}

bool batches_start(struct sample *sample, struct error *err) {
    return side_start(sample->side, &sample->trial->pages, err);
}

bool batches_call(struct sample *sample, struct error *err) {
    return side_call(sample->side, err);
}

bool batches_observe(struct sample *sample, struct error *err) {
    return !sample->is_observed || observe_worker(sample, err);
}

/* The checked call began the warm-up. Batches are dropped while they are too short or the warm-up lasts. */
bool batches_time(struct sample *sample, double *seconds, double *counts, struct error *err) {
    struct side *side = sample->side;
    const struct run_reply *reply = &side->worker.reply.run;
    struct request request = {.batches = 1, .calls = 1, .count = counts != NULL, .own_time = !counts};
    double length = batches_process_length(sample->trial), target = fmin(BATCH_SECONDS, length / 16), *times = NULL;
    for (size_t count = 0;;) {
        bool warm = clock_now() >= side->loaded_at + WARM_UP_SHARE * length;
        if (!side_run(side, request, err)) return false;
        double each = reply->wall / request.batches, left = side->loaded_at + length - clock_now();
        if (!count && each < target / 2) {
            request.calls = batches_scale(request.calls, each, target);
            continue;
        }
        if (!warm) continue;
        for (size_t i = 0; i < request.batches; i++) {
            *ARENA_PUSH(sample->arena, times, count) = reply->seconds[i] / (double)request.calls;
            if (!counts) *ARENA_PUSH(sample->arena, sample->batches, sample->batch_count) = side_own_seconds(side, i);
        }
        for (size_t i = 0; counts && i < side->counters.count; i++) counts[i] += reply->counts[i];
        sample->calls += request.calls * request.batches;
        request.batches = (uint32_t)fmin(MOST_BATCHES, fmax(1, fmin(left, REQUEST_SECONDS) / each));
        if (left >= each) continue;
        *seconds = stats_median(times, count);
        sample->batch = request.calls;
        return true;
    }
}

/* The least of a few readings, since one that was interrupted would leave every batch too short. */
static bool calibrate(struct sample *sample, struct error *err) {
    struct side *side = sample->side;
    const struct run_reply *reply = &side->worker.reply.run;
    uint64_t calls = 1;
    side->call_seconds = reply->wall - reply->lost[0];
    for (int steady = 0; steady < 3 && side->call_seconds < LONG_CALL_SECONDS / 10;) {
        if (!side_run(side, (struct request){.batches = 1, .calls = calls}, err)) return false;
        side->call_seconds = fmin(side->call_seconds, reply->wall / (double)calls);
        steady += side->call_seconds * (double)calls >= TURN_BATCH_SECONDS / 2;
        calls = batches_scale(calls, side->call_seconds * (double)calls, TURN_BATCH_SECONDS);
    }
    return true;
}

static uint32_t batches_within_limits(double count) {
    return (uint32_t)fmax(1, fmin(MOST_TURN_BATCHES, count));
}

/* Turns of unequal shape would favour one side alike in every pair, so they differ only where the speeds plainly do. */
static struct request plan_whole_turn(const struct trial *trial, const struct side *side) {
    double longest = trial_longest_call(trial);
    double seconds = fmax(SHORTEST_TURN, fmin(LONGEST_TURN, trial->budget / TURNS_IN_BUDGET));
    double call = 4 * side->call_seconds > longest ? longest : side->call_seconds;
    double batches = fmax(1, fmin(MOST_TURN_BATCHES - 1, seconds / longest));
    return (struct request){
        .batches = batches_within_limits(batches + (longest < LONG_CALL_SECONDS ? trial->extra_batches : 0)),
        .calls = (uint64_t)fmax(1, TURN_BATCH_SECONDS / fmax(call, 1e-10)),
        .move_code = true,
        .own_time = true,
        /* A long trial may meet a slow call only once, so it times them all. */
        .warm_first = !side->cold && call < LONG_CALL_SECONDS && !trial->is_long,
    };
}

static struct request plan_sliced_turn(const struct sample *sample) {
    return (struct request){
        .batches = batches_within_limits(SLICED_TURN / trial_longest_call(sample->trial)),
        .calls = 1,
        .move_code = true,
        .own_time = true,
        .twin = sample->twin,
        .slice = SLICE_SECONDS,
        .place = sample->place,
    };
}

static struct round *last_round(const struct sample *sample) {
    return &sample->trial->rounds.items[sample->trial->rounds.count - 1];
}

static bool send_turn(struct sample *sample, struct error *err) {
    (void)err;
    side_send(sample->side,
              last_round(sample)->sliced ? plan_sliced_turn(sample) : plan_whole_turn(sample->trial, sample->side));
    return true;
}

static bool await_turn(struct sample *sample, struct error *err) {
    struct round *round = last_round(sample);
    const struct request *turn = &sample->side->worker.request;
    const struct run_reply *reply = &sample->side->worker.reply.run;
    if (!side_await(sample->side, err)) return false;
    for (size_t i = 0; i < turn->batches; i++) {
        double own = round->own[sample->index][i] = side_own_seconds(sample->side, i);
        round->seconds[sample->index][i] = fmax(reply->seconds[i], 1e-9) / (double)reply->calls;
        *ARENA_PUSH(sample->arena, sample->batches, sample->batch_count) = own;
    }
    round->preempted |= reply->preempted;
    round->waited |= reply->waited;
    round->batches = turn->batches;
    sample->batch = turn->calls;
    sample->calls += turn->batches * turn->calls;
    return true;
}

static bool run(struct sample *sample, struct error *err) {
    if (!sample->trial->interleaved) return batches_time(sample, &sample->seconds, NULL, err);
    return send_turn(sample, err) && await_turn(sample, err);
}

static bool finish(struct sample *sample, struct error *err) {
    if (sample->trial->interleaved) sample->seconds = rounds_seconds(&sample->trial->rounds, sample->index);
    /* `time` is that of whole calls, and some sliced trials have none. */
    if (!sample->trial->interleaved || sample->seconds > 0)
        case_add_metric(sample->arena, &sample->result, MEASURED_TIME, &sample->seconds, 1);
    return batches_observe(sample, err);
}

const struct engine batches_engine = {.name = "batches",
                                      .interleaves = true,
                                      .start = batches_start,
                                      .call = batches_call,
                                      .calibrate = calibrate,
                                      .run = run,
                                      .send = send_turn,
                                      .await = await_turn,
                                      .finish = finish};
