#include "harness/measure/sampler.h"

#include "base/clock.h"
#include "base/stats.h"
#include "harness/measure/observe.h"
#include "harness/measure/verify.h"

#include <math.h>

/* A batch dwarfs the cost of reading the clock, yet most batches see no interrupt. */
static const double BATCH_SECONDS = 1e-3;
static const double REQUEST_SECONDS = 20e-3;
static const double WARM_UP_SHARE = 0.2;

struct sample {
    double seconds; /* a call */
    uint64_t batch; /* calls */
    uint64_t calls; /* timed in all */
    double counts[MOST_COUNTERS];
    struct counter_state counters[MOST_COUNTERS];
};

uint64_t sampler_scale_batch(uint64_t calls, double wall, double target) {
    return (uint64_t)fmax(1, (double)calls * fmin(10, target / fmax(wall, 1e-9)));
}

/* The checked call began the warm-up at `start`. Batches are dropped while they are too short or the warm-up lasts. */
static bool time_batches(struct arena *arena, struct side *side, struct sample *sample, double start, double length,
                         struct error *err) {
    const struct run_reply *reply = &side->worker.reply.run;
    struct request request = {.batches = 1, .calls = 1, .count = side->counters.count > 0};
    double target = fmin(BATCH_SECONDS, length / 16), *times = NULL;
    for (size_t count = 0;;) {
        bool warm = clock_now() >= start + WARM_UP_SHARE * length;
        if (!side_run(side, request, err)) return false;
        double each = reply->wall / request.batches, left = start + length - clock_now();
        if (!count && each < target / 2) {
            request = (struct request){
                .batches = 1, .calls = sampler_scale_batch(request.calls, each, target), .count = request.count};
            continue;
        }
        if (!warm) continue;
        for (size_t i = 0; i < request.batches; i++)
            *ARENA_PUSH(arena, times, count) = reply->seconds[i] / (double)request.calls;
        for (size_t i = 0; i < side->counters.count; i++) sample->counts[i] += reply->counts[i];
        sample->calls += request.calls * request.batches;
        request.batches = (uint32_t)fmin(MOST_BATCHES, fmax(1, fmin(left, REQUEST_SECONDS) / each));
        if (left >= each) continue;
        sample->seconds = stats_median(times, count);
        sample->batch = request.calls;
        return true;
    }
}

/* Google Benchmark's search for the number of calls is the warm-up, and takes about as long as its final run. */
static bool time_through_gbench(struct side *side, struct sample *sample, double length, struct error *err) {
    const struct run_reply *reply = &side->worker.reply.run;
    /* It counts only the timed part towards its minimum, not the restoring or flushing that the checked call showed. */
    double timed_share = reply->wall > BATCH_SECONDS / 100 ? reply->seconds[0] / reply->wall : 1;
    if (!side_run(side, (struct request){.batches = 1, .min_time = fmax(1e-6, timed_share * length / 2.5)}, err))
        return false;
    sample->batch = sample->calls = reply->calls;
    sample->seconds = reply->seconds[0] / (double)reply->calls;
    return true;
}

static bool counts_nothing(const struct side *side, const struct sample *sample) {
    for (size_t i = 0; i < side->counters.count; i++)
        if (sample->counters[i].state == COUNTER_COUNTING) return false;
    return side->counters.count > 0;
}

static bool run_process(struct arena *arena, struct side *side, const struct pages *pages, struct sample *sample,
                        double length, struct error *err) {
    pages_load(pages, side->data);
    if (!side_start(side, pages, err)) return false;
    memcpy(sample->counters, side->worker.reply.counters, side->counters.count * sizeof *sample->counters);
    if (counts_nothing(side, sample)) return true;
    double start = clock_now();
    if (!side_check(side, pages, 0, err)) return false;
    /* A kernel that works only the first time would otherwise look fast. */
    pages_poison(pages, side->data, 1);
    return (side->through_gbench ? time_through_gbench(side, sample, length, err)
                                 : time_batches(arena, side, sample, start, length, err)) &&
           (verify_buffers(pages, side->data, 1, err) || fail_context(err, "after repeated calls"));
}

/* One process on new pages. With a result, what it showed of its placement is recorded there. */
static bool take_sample(struct arena *arena, struct case_result *result, struct side *side, struct sample *sample,
                        double length, struct error *err) {
    struct arena scratch = {0};
    struct pages pages = {0};
    *sample = (struct sample){0};
    bool ok = pages_open(&pages, pages_lay_out(side->data, NULL), side->topology, side->placement, err) &&
              run_process(&scratch, side, &pages, sample, length, err) &&
              (!result || observe_side(arena, result, side, &pages, err));
    side_stop(side);
    pages_close(&pages);
    arena_free(&scratch);
    return ok;
}

/* About ten processes, or more of a fifth of a second each, up to a hundred. */
static double process_length(double budget) {
    return fmax(fmin(budget / 11, 0.2), fmax(budget / 100, 1e-4));
}

bool sample_time(struct arena *arena, struct case_result *result, struct side *side, double deadline,
                 struct error *err) {
    struct sample sample = {0};
    double length = process_length(deadline - clock_now()), longest = 0, *times = NULL;
    size_t count = 0;
    uint64_t calls = 0;
    while (count < LEAST_PROCESSES || clock_now() + longest <= deadline) {
        double start = clock_now();
        if (!take_sample(arena, count ? NULL : result, side, &sample, length, err)) return false;
        *ARENA_PUSH(arena, times, count) = sample.seconds;
        calls += sample.calls;
        longest = fmax(longest, clock_now() - start);
    }
    case_add_metric(arena, result, MEASURED_TIME, times, count);
    observe_sampling(arena, result, side, count, sample.batch, calls);
    return true;
}

struct tally {
    double *values; /* a call, one for each process */
    size_t count;
    bool in_seconds;
    const char *absent;
};

/* Counts those of `waiting` that fit in one pass, and leaves the rest there. */
static bool count_pass(struct arena *arena, struct side *side, struct strings *waiting, struct map *tallies,
                       double length, struct error *err) {
    struct sample sample;
    side->counters = *waiting;
    bool ok = take_sample(arena, NULL, side, &sample, length, err), unreadable = !ok && err->kind == ERR_SKIPPED;
    *waiting = (struct strings){0};
    for (size_t i = 0; (ok || unreadable) && i < side->counters.count; i++) {
        const struct counter_state *counter = &sample.counters[i];
        struct tally *tally = map_get(tallies, side->counters.items[i]);
        if (counter->state == COUNTER_DEFERRED) {
            strings_push(arena, waiting, side->counters.items[i]);
        } else if (counter->state == COUNTER_ABSENT || unreadable) {
            tally->absent = arena_strdup(arena, counter->state == COUNTER_ABSENT ? counter->reason : err->cause);
        } else {
            tally->in_seconds = counter->nanoseconds;
            *ARENA_PUSH(arena, tally->values, tally->count) =
                sample.counts[i] * (tally->in_seconds ? 1e-9 : 1) / (double)sample.calls;
        }
    }
    side->counters = (struct strings){0};
    return ok || unreadable;
}

static struct strings still_countable(struct arena *arena, struct strings counters, const struct map *tallies) {
    struct strings names = {0};
    for (size_t i = 0; i < counters.count; i++)
        if (!((const struct tally *)map_get(tallies, counters.items[i]))->absent)
            strings_push(arena, &names, counters.items[i]);
    return names;
}

bool sample_counters(struct arena *arena, struct case_result *result, struct side *side, struct strings counters,
                     double deadline, struct error *err) {
    struct map tallies = {0};
    for (size_t i = 0; i < counters.count; i++)
        map_put(arena, &tallies, counters.items[i], arena_alloc(arena, 1, sizeof(struct tally)));
    double length = process_length(deadline - clock_now()), round_length = 0;
    for (size_t round = 0; round == 0 || (round < LEAST_PROCESSES && clock_now() + round_length <= deadline); round++) {
        double start = clock_now();
        struct strings waiting = still_countable(arena, counters, &tallies);
        while (waiting.count)
            if (!count_pass(arena, side, &waiting, &tallies, length, err)) return false;
        round_length = clock_now() - start;
    }
    if (!result->absent) result->absent = json_own(arena, json_object());
    for (size_t i = 0; i < counters.count; i++) {
        const struct tally *tally = map_get(&tallies, counters.items[i]);
        json_set_text(result->absent, counters.items[i], tally->absent);
        if (!tally->absent)
            case_add_metric(
                arena, result,
                (struct metric_def){counters.items[i], tally->in_seconds ? "s" : "count", .role = METRIC_EXPLAINS},
                tally->values, tally->count);
    }
    return true;
}
