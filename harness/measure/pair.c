#include "harness/measure/pair.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/stats.h"
#include "harness/measure/observe.h"
#include "harness/measure/sampler.h"

#include <math.h>

static const double TURN_SECONDS = 0.5e-3;
static const double LEAST_PAIR_SECONDS = 15e-3;
/* A call this long refills the caches by itself, in a negligible part of its time. */
static const double LONG_CALL_SECONDS = 0.1;

enum { MOST_ROUNDS = 1024 };

struct turn {
    double seconds; /* a call */
    bool preempted;
};

struct pair {
    struct pairing *pairing;
    struct random random;
    size_t pages_size;
    struct pages pages;
    uint64_t batch[2];   /* calls in a turn; 0 until calibrated */
    double call_wall[2]; /* roughly */
    struct turn rounds[MOST_ROUNDS][2];
    size_t round_count;
    int current; /* the side that was last at work */
};

static struct side *wake(struct pair *pair, int which) {
    struct side **sides = pair->pairing->sides;
    worker_pause(&sides[!which]->worker);
    worker_resume(&sides[which]->worker);
    pair->current = which;
    return sides[which];
}

static bool calibrate(struct pair *pair, int which, struct error *err) {
    struct side *side = pair->pairing->sides[which];
    const struct run_reply *reply = &side->worker.reply.run;
    uint64_t calls = 1;
    for (int steady = 0; steady < 2 && (steady == 0 || reply->wall < LONG_CALL_SECONDS);) {
        if (!side_run(side, (struct request){.batches = 1, .calls = calls}, err)) return false;
        pair->call_wall[which] = reply->wall / (double)calls;
        steady += reply->wall >= TURN_SECONDS / 2;
        calls = sampler_scale_batch(calls, reply->wall, TURN_SECONDS);
    }
    pair->batch[which] = calls;
    return true;
}

/* Each side is checked by itself: on shared pages, one could otherwise pass with what the other wrote. */
static bool start_sides(struct pair *pair, struct error *err) {
    struct side **sides = pair->pairing->sides;
    int first = (int)random_below(&pair->random, 2);
    bool calibrated = pair->batch[HEAD] > 0;
    pair->current = HEAD;
    if (!pages_open(&pair->pages, pair->pages_size, sides[HEAD]->topology, sides[HEAD]->placement, err)) return false;
    pages_load(&pair->pages, sides[HEAD]->data);
    pages_load(&pair->pages, sides[BASE]->data);
    for (int i = 0; i < 2; i++) {
        struct side *side = wake(pair, first ^ i);
        if (!side_start(side, &pair->pages, err) || !side_check(side, &pair->pages, 0, err)) return false;
        if (calibrated) continue;
        /* A kernel that works only the first time would otherwise look fast. */
        if (!side_check(side, &pair->pages, 1, err)) return fail_context(err, "in a second call");
        if (!calibrate(pair, first ^ i, err)) return false;
    }
    /* Equal batches have equal overheads. */
    if (pair->batch[BASE] < 2 * pair->batch[HEAD] && pair->batch[HEAD] < 2 * pair->batch[BASE])
        pair->batch[BASE] = pair->batch[HEAD];
    return true;
}

static bool take_turn(struct pair *pair, int which, struct error *err) {
    struct side *side = wake(pair, which);
    struct request request = {
        .batches = 1,
        .calls = pair->batch[which],
        .warm_first = !side->cold && pair->call_wall[which] < LONG_CALL_SECONDS,
    };
    if (!side_run(side, request, err)) return false;
    const struct run_reply *reply = &side->worker.reply.run;
    pair->rounds[pair->round_count][which] =
        (struct turn){fmax(reply->seconds[0], 1e-9) / (double)request.calls, reply->preempted};
    return true;
}

static bool take_turns(struct pair *pair, double seconds, struct error *err) {
    double start = clock_now(), spent = 0;
    pair->round_count = 0;
    do {
        int first = (int)random_below(&pair->random, 2);
        if (!take_turn(pair, first, err) || !take_turn(pair, !first, err)) return false;
        pair->round_count++;
        spent = clock_now() - start;
    } while (pair->round_count < MOST_ROUNDS && spent + spent / (double)pair->round_count / 2 < seconds);
    return true;
}

/* Rounds in which the system took a CPU away are left out, unless that leaves none. */
static void summarise(const struct pair *pair, double *log_ratio, double *head_seconds) {
    double ratios[MOST_ROUNDS], times[MOST_ROUNDS];
    size_t count = 0;
    for (int picky = 1; picky >= 0 && !count; picky--) {
        for (size_t i = 0; i < pair->round_count; i++) {
            const struct turn *round = pair->rounds[i];
            if (picky && (round[BASE].preempted || round[HEAD].preempted)) continue;
            ratios[count] = log(round[HEAD].seconds / round[BASE].seconds);
            times[count++] = round[HEAD].seconds;
        }
    }
    *log_ratio = stats_median(ratios, count);
    *head_seconds = stats_median(times, count);
}

/* Pairs start short, so that a plain case is decided soon, and grow, so that a long comparison is not all set-up. */
static double turns_length(double set_up, double elapsed, double budget) {
    return fmin(fmax(fmax(LEAST_PAIR_SECONDS, 1.5 * set_up), elapsed / 100), budget / (2 * LEAST_PAIRS));
}

static void end_pair(struct pair *pair) {
    side_stop(pair->pairing->sides[BASE]);
    side_stop(pair->pairing->sides[HEAD]);
    pages_close(&pair->pages);
}

static bool sample(struct arena *arena, struct case_result *result, struct pair *pair, double deadline,
                   struct error *err) {
    struct judge *judge = &pair->pairing->judge;
    double start = clock_now(), set_up = INFINITY, times[ARRAY_LEN(judge->sorted)], log_ratio = 0;
    uint64_t calls = 0;
    for (bool enough = false; !enough;) {
        double begun = clock_now();
        if (!start_sides(pair, err)) return false;
        set_up = fmin(set_up, clock_now() - begun);
        if (!take_turns(pair, turns_length(judge->count ? set_up : 0, begun - start, deadline - start), err))
            return false;
        if (result && !judge->count && !observe_side(arena, result, wake(pair, HEAD), &pair->pages, err)) return false;
        end_pair(pair);
        summarise(pair, &log_ratio, &times[judge->count]);
        calls += pair->round_count * pair->batch[HEAD];
        double now = clock_now();
        enough = judge_add(judge, log_ratio, now + 1.5 * (now - begun) > deadline);
    }
    if (!result) return true;
    case_add_metric(arena, result, "time", "s", times, judge->count);
    observe_sampling(arena, result, pair->pairing->sides[HEAD], judge->count, pair->batch[HEAD], calls);
    return true;
}

bool pair_sample(struct arena *arena, struct case_result *result, struct pairing *pairing, double deadline,
                 struct error *err) {
    struct arena scratch = {0};
    struct pair *pair = arena_alloc(&scratch, 1, sizeof *pair);
    pair->pairing = pairing;
    pair->random = random_from_text(hash_random_hex(&scratch, 8));
    pair->pages_size = pages_lay_out(pairing->sides[HEAD]->data, pairing->sides[BASE]->data);
    bool ok = sample(arena, result, pair, deadline, err);
    pairing->base_failed = !ok && pair->current == BASE && error_ends_one_case(err);
    end_pair(pair);
    arena_free(&scratch);
    return ok;
}
