#include "harness/measure/pair.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/random.h"
#include "harness/measure/observe.h"
#include "harness/measure/sampler.h"

#include <math.h>

/* Short, so that many batches see no interference at all. */
static const double BATCH_SECONDS = 0.2e-3;
/* Of the timed part. Neighbouring turns share the machine's state only while they are short, but where calls are long,
 * a turn of several wastes less on its untimed one. */
static const double SHORTEST_TURN = 0.7e-3, LONGEST_TURN = 8e-3, TURNS_IN_BUDGET = 200;
/* A call this long refills the caches by itself, in a negligible part of its time. */
static const double LONG_CALL_SECONDS = 0.1;
static const double LEAST_PAIR_SECONDS = 15e-3;
static const double TURNS_OVER_SET_UP = 4;
/* On a busy machine a pair goes on, for at most so many times its length, until it has so many undisturbed rounds. */
enum { MOST_STRETCH = 3, WANTED_ROUNDS = 4 };

/* So many pages take longer to make than a pair lives, and hold every kind of luck in themselves. They serve several.
 */
enum { LARGE_PAGES_SIZE = 16 << 20, PAIRS_ON_LARGE_PAGES = 8 };

/* Free in every Linux address space of 47 bits or more, sanitized ones too. Elsewhere the wish is just not granted. */
static const uintptr_t FIRST_ADDRESS = 0x200000000000, ADDRESS_CHOICES = 1 << 20, ADDRESS_STEP = 2 << 20;

struct pair {
    struct pairing *pairing;
    struct random random;
    double turn_seconds;
    size_t pages_size;
    struct pages pages;
    double call_wall[2]; /* roughly; 0 until calibrated */
    struct request turn[2];
    struct rounds rounds;
    int current; /* the side that was last at work */
};

static struct side *wake(struct pair *pair, int which) {
    struct side **sides = pair->pairing->sides;
    worker_pause(&sides[!which]->worker);
    worker_resume(&sides[which]->worker);
    pair->current = which;
    return sides[which];
}

/* The least of a few readings, since one that was interrupted would leave every batch too short. */
static bool calibrate(struct side *side, double *call_wall, struct error *err) {
    const struct run_reply *reply = &side->worker.reply.run;
    uint64_t calls = 1;
    *call_wall = reply->wall;
    for (int steady = 0; steady < 3 && *call_wall < LONG_CALL_SECONDS / 10;) {
        if (!side_run(side, (struct request){.batches = 1, .calls = calls}, err)) return false;
        *call_wall = fmin(*call_wall, reply->wall / (double)calls);
        steady += *call_wall * (double)calls >= BATCH_SECONDS / 2;
        calls = sampler_scale_batch(calls, *call_wall * (double)calls, BATCH_SECONDS);
    }
    return true;
}

static bool has_one_cpu(const struct pairing *pairing) {
    return pairing->sides[BASE]->placement->threads == 1 && pairing->sides[HEAD]->placement->threads == 1;
}

/* Turns of unequal shape would favour one side alike in every pair, so they differ only where the speeds plainly do. */
static void plan_turns(struct pair *pair) {
    double longer = fmax(pair->call_wall[BASE], pair->call_wall[HEAD]);
    pair->rounds.batches = (size_t)fmax(1, fmin(MOST_TURN_BATCHES, pair->turn_seconds / longer));
    for (int which = BASE; which <= HEAD; which++) {
        double call = 4 * pair->call_wall[which] > longer ? longer : pair->call_wall[which];
        pair->turn[which] = (struct request){
            .batches = (uint32_t)pair->rounds.batches,
            .calls = (uint64_t)fmax(1, BATCH_SECONDS / fmax(call, 1e-10)),
            .move_code = true,
            .own_time = has_one_cpu(pair->pairing),
            .warm_first = !pair->pairing->sides[which]->cold && call < LONG_CALL_SECONDS,
        };
    }
}

static bool open_pages(struct pair *pair, struct error *err) {
    struct side **sides = pair->pairing->sides;
    pair->current = HEAD;
    if (pair->pages_size < LARGE_PAGES_SIZE || pair->pairing->judge.count % PAIRS_ON_LARGE_PAGES == 0) {
        pages_close(&pair->pages);
        if (!pages_open(&pair->pages, pair->pages_size, sides[HEAD]->topology, sides[HEAD]->placement, err))
            return false;
        pages_load(&pair->pages, sides[HEAD]->data);
        pages_load(&pair->pages, sides[BASE]->data);
    }
    /* Cache ways and TLB sets are chosen by virtual address too. */
    pair->pages.worker_address = FIRST_ADDRESS + ADDRESS_STEP * random_below(&pair->random, ADDRESS_CHOICES);
    return true;
}

/* Each side is checked by itself: on shared pages, one could otherwise pass with what the other wrote. */
static bool start_sides(struct pair *pair, struct error *err) {
    int first = (int)random_below(&pair->random, 2);
    bool calibrated = pair->rounds.batches > 0;
    for (int i = 0; i < 2; i++) {
        struct side *side = wake(pair, first ^ i);
        if (!side_start(side, &pair->pages, err) || !side_check(side, &pair->pages, 0, err)) return false;
        if (calibrated) continue;
        /* A kernel that works only the first time would otherwise look fast. */
        if (!side_check(side, &pair->pages, 1, err)) return fail_context(err, "in a second call");
        if (!calibrate(side, &pair->call_wall[first ^ i], err)) return false;
    }
    if (!calibrated) plan_turns(pair);
    return true;
}

static bool take_turn(struct pair *pair, struct round *round, int which, struct error *err) {
    struct side *side = wake(pair, which);
    const struct run_reply *reply = &side->worker.reply.run;
    if (!side_run(side, pair->turn[which], err)) return false;
    for (size_t i = 0; i < pair->rounds.batches; i++) {
        round->seconds[which][i] = fmax(reply->seconds[i], 1e-9) / (double)reply->calls;
        round->own[which][i] = fmax(reply->seconds[i] - reply->lost[i], 1e-9) / (double)reply->calls;
    }
    round->preempted |= reply->preempted;
    return true;
}

static bool take_turns(struct pair *pair, double length, double limit, struct error *err) {
    struct rounds *rounds = &pair->rounds;
    double start = clock_now();
    for (rounds->count = 0; rounds->count < MOST_ROUNDS;) {
        struct round *round = &rounds->items[rounds->count++];
        int first = (int)random_below(&pair->random, 2);
        round->preempted = false;
        if (!take_turn(pair, round, first, err) || !take_turn(pair, round, !first, err)) return false;
        double wanted = rounds_undisturbed(rounds) < WANTED_ROUNDS ? MOST_STRETCH * length : length;
        if ((clock_now() - start) * (1 + 0.5 / (double)rounds->count) >= fmin(wanted, limit)) break;
    }
    return true;
}

static void end_pair(struct pair *pair) {
    side_stop(pair->pairing->sides[BASE]);
    side_stop(pair->pairing->sides[HEAD]);
}

static bool sample(struct arena *arena, struct case_result *result, struct pair *pair, double deadline,
                   struct error *err) {
    struct judge *judge = &pair->pairing->judge;
    double start = clock_now(), set_up = INFINITY, times[ARRAY_LEN(judge->sorted)];
    uint64_t calls = 0;
    for (bool enough = false; !enough;) {
        double begun = clock_now();
        if (!open_pages(pair, err) || !start_sides(pair, err)) return false;
        set_up = fmin(set_up, clock_now() - begun);
        /* Pairs start short, so that a plain case is decided soon, and grow, so that a long one is not all set-up. */
        double length = fmax(fmax(LEAST_PAIR_SECONDS, TURNS_OVER_SET_UP * set_up), (begun - start) / 30);
        if (!take_turns(pair, length, (deadline - start) / (3 * LEAST_PAIRS), err)) return false;
        if (result && !judge->count && !observe_side(arena, result, wake(pair, HEAD), &pair->pages, err)) return false;
        end_pair(pair);
        times[judge->count] = rounds_seconds(&pair->rounds, HEAD);
        calls += pair->rounds.count * pair->rounds.batches * pair->turn[HEAD].calls;
        double now = clock_now(), usual = (now - start) / (double)(judge->count + 1);
        enough = judge_add(judge, rounds_log_ratio(&pair->rounds), now + 1.5 * fmax(usual, now - begun) > deadline);
    }
    if (!result) return true;
    case_add_metric(arena, result, MEASURED_TIME, times, judge->count);
    observe_sampling(arena, result, pair->pairing->sides[HEAD], judge->count, pair->turn[HEAD].calls, calls);
    return true;
}

bool pair_sample(struct arena *arena, struct case_result *result, struct pairing *pairing, double deadline,
                 struct error *err) {
    struct arena scratch = {0};
    struct pair *pair = arena_alloc(&scratch, 1, sizeof *pair);
    pair->pairing = pairing;
    pair->turn_seconds = fmax(SHORTEST_TURN, fmin(LONGEST_TURN, (deadline - clock_now()) / TURNS_IN_BUDGET));
    pair->random = random_from_text(hash_random_hex(&scratch, 8));
    pair->pages_size = pages_lay_out(pairing->sides[HEAD]->data, pairing->sides[BASE]->data);
    bool ok = sample(arena, result, pair, deadline, err);
    pairing->base_failed = !ok && pair->current == BASE && error_ends_one_case(err);
    end_pair(pair);
    pages_close(&pair->pages);
    arena_free(&scratch);
    return ok;
}
