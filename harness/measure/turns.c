#include "harness/measure/turns.h"

#include "base/clock.h"
#include "harness/measure/moving.h"
#include "harness/measure/parts.h"
#include "harness/measure/series.h"
#include "harness/measure/slicing.h"

#include <math.h>

static const double LEAST_PAIR_SECONDS = 15e-3, TURNS_OVER_SET_UP = 3;
/* A slow `setup` uses up the budget. Its process is timed for this share of it even so, which makes fewer pairs do. */
static const double LEAST_TURNS_OVER_SET_UP = 0.1;
/* On a busy machine a trial goes on, for at most so many times its length, until it has so many undisturbed rounds. */
enum { MOST_STRETCH = 3, WANTED_ROUNDS = 4 };
/* A probe should meet several times a slow call that comes once in a hundred. It may take the larger share of the
 * budget to make the fewer calls. With under ten it is not worth taking. */
static const double PROBE_CALLS = 600, PROBE_SHARE = 1.0 / 6, FEWER_PROBE_CALLS = 200, LARGER_PROBE_SHARE = 0.3;
static const double FEWEST_IN_LARGER_SHARE = 140, LEAST_PROBE_CALLS = 10;
/* As shares of the budget. */
static const double SHORTEST_PROBE = 1.0 / 40, LONG_LIFE = 1.0 / 20;
/* Where a whole round would take much of a sliced trial, only the first trials have one, and then one in so many. */
enum { ROUNDS_BESIDE_WHOLE = 32, FIRST_WHOLE_TRIALS = 3, TRIALS_FOR_WHOLE = 8 };

void turns_shuffle(struct trial *trial, struct sample **order, size_t count) {
    for (size_t i = 1; i < count; i++) {
        size_t place = random_below(&trial->random, i + 1);
        struct sample *moved = order[i];
        order[i] = order[place];
        order[place] = moved;
    }
}

bool turns_step(engine_step *work, struct sample *sample, struct error *err) {
    struct trial *trial = sample->trial;
    if (!work) return true;
    if (trial->current != sample->index) worker_pause(&trial->samples[trial->current].side->worker);
    worker_resume(&sample->side->worker);
    trial->current = sample->index;
    trial->unverified |= 1U << sample->index;
    return work(sample, err);
}

/* Poisoning comes directly before the work: on shared pages, a side could otherwise pass with what another wrote. */
bool turns_checked_step(engine_step *work, struct sample *sample, unsigned round, const char *context,
                        struct error *err) {
    const struct pages *pages = &sample->trial->pages;
    pages_poison(pages, sample->side->data, round);
    if (!turns_step(work, sample, err)) return false;
    return sample->computes_nothing || verify_outputs(pages, sample->side->data, round, err) ||
           (context && fail_context(err, "%s", context));
}

/* What the timed calls wrote is verified wherever that cannot disturb a turn. A single call is then fully checked,
 * which spares a slow kernel the extra call after timing. Poisoning changes the caches, so it is done before the turns
 * of all sides or of none. Code that moves is checked at each of its places. */
bool turns_run_side(struct sample *sample, struct error *err) {
    const struct trial *trial = sample->trial;
    uint64_t before = sample->side->calls;
    if (trial->interleaved && !trial->rounds.code_moves && trial_longest_call(trial) < LONG_CALL_SECONDS)
        return turns_step(trial->engine->run, sample, err);
    if (!turns_checked_step(trial->engine->run, sample, AFTER_TIMING, sample->only_timed_calls ? NULL : sample->again,
                            err))
        return false;
    bool is_slow = sample->side->worker.reply.run.seconds[0] >= LONG_CALL_SECONDS / 10;
    sample->last_call_checked = sample->only_timed_calls || (is_slow && sample->side->calls - before == 1);
    return true;
}

static bool take_round(struct trial *trial, struct sample **order, size_t count, bool sliced, struct error *err) {
    moving_choose_place(trial);
    struct round *round = &trial->rounds.items[trial->rounds.count++];
    round->sliced = sliced;
    round->preempted = round->waited = false;
    /* Each phase must weigh alike in the mean. */
    if (!trial->rounds.code_moves || trial->rounds.count % CODE_PHASES == 1)
        trial->extra_batches = (int)random_below(&trial->random, 3) - 1;
    turns_shuffle(trial, order, count);
    if (sliced) return slicing_run(trial, order, err);
    for (size_t i = 0; i < count; i++)
        if (!turns_run_side(order[i], err)) return false;
    return true;
}

/* The seconds that a probe or a long life takes; 0 if none is wanted, or it would have too few calls. */
static double long_length(const struct trial *trial, double round) {
    double probe = fmin(PROBE_SHARE * trial->budget, fmax(SHORTEST_PROBE * trial->budget, PROBE_CALLS * round));
    double larger = LARGER_PROBE_SHARE * trial->budget;
    if (larger >= FEWEST_IN_LARGER_SHARE * round) probe = fmax(probe, fmin(larger, FEWER_PROBE_CALLS * round));
    if (probe < LEAST_PROBE_CALLS * round) return 0;
    return trial->served.probe ? probe : trial->served.long_life ? LONG_LIFE * trial->budget : 0;
}

struct length {
    double wanted, limit; /* seconds of turns */
};

/* Trials start short, so that a plain case is decided soon, and grow, so that a long one is not all set-up. */
static struct length plan_length(struct trial *trial, double round) {
    /* The budget is that of two sides. */
    double scale = (double)trial->count / 2, limit = scale * trial->budget / (4 * LEAST_PAIRS),
           longer = long_length(trial, round);
    limit = fmax(limit, LEAST_TURNS_OVER_SET_UP * trial_set_up_seconds(trial));
    double wanted =
        fmin(limit, fmax(TURNS_OVER_SET_UP * trial->set_up, scale * fmax(LEAST_PAIR_SECONDS, trial->elapsed / 30)));
    trial->is_long = longer >= wanted;
    return trial->is_long ? (struct length){longer, longer} : (struct length){wanted, limit};
}

static bool has_time(const struct trial *trial, struct length length, double spent) {
    const struct rounds *rounds = &trial->rounds;
    if (rounds->code_moves && rounds->count % CODE_PHASES) return true;
    bool is_disturbed = !trial->is_sliced && rounds_undisturbed(rounds) < WANTED_ROUNDS;
    double wanted = fmin(length.limit, is_disturbed ? MOST_STRETCH * length.wanted : length.wanted);
    return rounds->count < MOST_ROUNDS && spent * (1 + 0.5 / (double)rounds->count) < wanted;
}

bool turns_take(struct trial *trial, struct sample **order, size_t count, struct error *err) {
    if (!moving_prepare(trial, err)) return false;
    double round = (double)count * trial_longest_call(trial), start = clock_now();
    trial->rounds.count = 0;
    trial->is_sliced = false;
    struct length length = plan_length(trial, round);
    bool may_slice = slicing_applies(trial);
    bool needs_whole = !may_slice || length.wanted >= ROUNDS_BESIDE_WHOLE * round ||
                       trial->number < FIRST_WHOLE_TRIALS || trial->number % TRIALS_FOR_WHOLE == 0;
    if (needs_whole && !take_round(trial, order, count, false, err)) return false;
    if (may_slice && !rounds_waited(&trial->rounds)) {
        double before = clock_now();
        if (!slicing_prepare(trial, err)) return false;
        start += clock_now() - before;
    }
    for (bool is_due = trial->is_sliced || !needs_whole; is_due || has_time(trial, length, clock_now() - start);
         is_due = false)
        if (!take_round(trial, order, count, trial->is_sliced, err)) return false;
    trial->turns_seconds = clock_now() - start;
    return true;
}
