#include "harness/measure/evidence.h"

#include "harness/measure/witness.h"
#include "results/verdict/roles.h"

#include <math.h>

/* Sides that differ by this much in their first sliced pair are left to whole calls at once. */
static const double PLAIN_RATIO = 1.5;
/* Any of these makes enough calls to stop early without a slowdown. */
static const double ENOUGH_CALLS = 1000, ENOUGH_PAIRS = 96, ENOUGH_OF_BUDGET = 0.4;
/* The probe, which is one long trial, comes after so many short ones or at this share of the time. */
static const double PAIRS_BEFORE_PROBE = 8, LATEST_PROBE = 0.25;

enum phase {
    SLICING, /* where the calls allow it */
    SIZING,  /* slices have shown a large change, and whole calls measure it */
    WHOLE,
};

struct evidence {
    struct arena *arena;
    enum phase phase;
    struct sequential_test whole, sliced;
    struct witness witness;
    double seconds;
    size_t calls, process_calls;
    bool is_probed, is_resumed, is_done;
    struct comparison comparison;
};

struct evidence *evidence_new(struct arena *arena, struct standard standard) {
    struct evidence *evidence = arena_alloc(arena, 1, sizeof *evidence);
    evidence->arena = arena;
    evidence->whole.standard = evidence->sliced.standard = standard;
    evidence->sliced.understatement = MOST_INFLATION;
    return evidence;
}

static const struct sequential_test *current_test(const struct evidence *evidence) {
    return evidence->phase == SLICING ? &evidence->sliced : &evidence->whole;
}

void evidence_plan(const struct evidence *evidence, struct trial *trial) {
    if (evidence->is_done) return;
    const struct sequential_test *test = current_test(evidence);
    trial->wanted.slices |= evidence->phase == SLICING;
    if (sequential_is_plainly_slower(test)) return;
    if (evidence->is_probed)
        trial->wanted.long_life |= means_are_unexplained(&test->means, test->standard.threshold);
    else
        trial->wanted.probe |= (double)test->usual.count >= PAIRS_BEFORE_PROBE ||
                               (test->usual.count && trial->elapsed > LATEST_PROBE * trial->budget);
}

static bool pair_of_metrics(struct pair *pair, const struct sample *head, const struct sample *base,
                            struct error *err) {
    const struct metric *ours = deciding_metric(&head->result), *theirs = deciding_metric(&base->result);
    if (!text_equal(theirs->def.name, ours->def.name) || !text_equal(theirs->def.unit, ours->def.unit))
        return fail(err, ERR_FAILED, "it reports %s in %s, not %s in %s", theirs->def.name, theirs->def.unit,
                    ours->def.name, ours->def.unit);
    if (!(theirs->value > 0 && ours->value > 0))
        return fail(err, ERR_FAILED, "a ratio needs values above 0, and %s went from %g to %g", ours->def.name,
                    theirs->value, ours->value);
    *pair = (struct pair){.usual = log(ours->value / theirs->value) * (ours->def.higher_is_better ? -1 : 1)};
    return true;
}

/* NULL if the trial has no such rounds. */
static const struct pair *pair_of_rounds(struct pair *pair, const struct trial *trial, size_t head, size_t base,
                                         bool sliced) {
    if (!rounds_pair(pair, &trial->rounds, head, base, sliced)) return NULL;
    pair->calls = pair->batches * trial->samples[head].batch;
    pair->seconds = trial->seconds;
    pair->is_long = trial->is_long && sliced == trial->is_sliced;
    return pair;
}

static void conclude(struct evidence *evidence, const struct sequential_test *test) {
    evidence->comparison = test->comparison;
    evidence->comparison.sliced = test == &evidence->sliced;
    evidence->is_done = true;
}

static void conclude_large_change(struct evidence *evidence) {
    conclude(evidence, &evidence->sliced);
    witness_widen(&evidence->witness, &evidence->comparison);
}

static void add_whole(struct evidence *evidence, const struct pair *pair, bool out_of_time) {
    const struct comparison *whole = &evidence->whole.comparison, *sliced = &evidence->sliced.comparison;
    if (!sequential_add(&evidence->whole, pair, out_of_time)) return;
    if (evidence->phase == SIZING && whole->verdict == VERDICT_INCONCLUSIVE && whole->low <= sliced->high &&
        whole->high >= sliced->low)
        conclude_large_change(evidence);
    else
        conclude(evidence, &evidence->whole);
}

static bool differs_plainly(const struct evidence *evidence, const struct pair *sliced) {
    return !evidence->sliced.usual.count && fabs(sliced->usual) > log(PLAIN_RATIO);
}

static void give_way(struct evidence *evidence) {
    evidence->phase = WHOLE;
    /* A probe in slices tells the whole calls nothing. */
    evidence->is_probed &= !evidence->witness.whole.count;
    evidence->whole.awaits_calls |= !evidence->is_probed && !evidence->whole.standard.only_order;
}

static void add_sliced(struct evidence *evidence, const struct pair *pair, bool out_of_time) {
    const struct comparison *sliced = &evidence->sliced.comparison;
    if (!sequential_add(&evidence->sliced, pair, out_of_time)) return;
    if (witness_contradicts(&evidence->witness, sliced))
        give_way(evidence);
    else if (!verdict_is_change(sliced->verdict) || sliced->usual_ratio || fabs(log(sliced->ratio)) < LARGE_CHANGE)
        conclude(evidence, &evidence->sliced);
    else if (out_of_time && evidence->whole.usual.count < LEAST_PAIRS)
        conclude_large_change(evidence);
    else
        evidence->phase = SIZING;
}

static bool awaits_calls(const struct evidence *evidence, const struct sequential_test *test,
                         const struct trial *trial) {
    if (test->standard.only_order) return false;
    return !evidence->is_probed ||
           ((double)evidence->calls < ENOUGH_CALLS && (double)test->usual.count < ENOUGH_PAIRS - 1 &&
            trial->elapsed < ENOUGH_OF_BUDGET * trial->budget);
}

static void add_rounds(struct evidence *evidence, const struct trial *trial, size_t head, size_t base,
                       bool out_of_time) {
    struct pair pairs[2];
    const struct pair *whole = pair_of_rounds(&pairs[0], trial, head, base, false);
    const struct pair *sliced = pair_of_rounds(&pairs[1], trial, head, base, true);
    evidence->is_probed |= trial->served.probe;
    evidence->whole.awaits_calls = awaits_calls(evidence, &evidence->whole, trial);
    evidence->sliced.awaits_calls = awaits_calls(evidence, &evidence->sliced, trial);
    if (sliced)
        witness_add(&evidence->witness, sliced, whole,
                    log(trial->samples[head].first_call / trial->samples[base].first_call));
    if (evidence->phase == SLICING && (!sliced || differs_plainly(evidence, sliced) || rounds_waited(&trial->rounds) ||
                                       witness_sees_disturbance(&evidence->witness))) {
        give_way(evidence);
        out_of_time &= !sliced;
    }
    if (evidence->phase != SLICING) {
        if (whole) add_whole(evidence, whole, out_of_time);
        return;
    }
    if (whole && evidence->whole.usual.count < MOST_PAIRS) sequential_record(&evidence->whole, whole);
    add_sliced(evidence, sliced, out_of_time);
}

/* An interval narrows with the root of the time. It must clear 1 if the change is real, and else the threshold. */
static double seconds_needed(const struct comparison *comparison) {
    const double deviations_in_half = 2.6, margin = 1.5, least_factor = 2;
    double half = log(comparison->high / comparison->low) / 2;
    double likely_change = fabs(log(comparison->ratio)) - half / deviations_in_half;
    double wanted = fmax(likely_change, log(1 + comparison->threshold)) / margin;
    return wanted > 0 ? comparison->seconds * fmax(least_factor, pow(half / wanted, 2)) : 0;
}

bool evidence_add(struct evidence *evidence, const struct trial *trial, size_t head, size_t base, bool out_of_time,
                  struct error *err) {
    struct pair pair;
    if (!trial->interleaved && !pair_of_metrics(&pair, &trial->samples[head], &trial->samples[base], err)) return false;
    evidence->seconds += trial->seconds;
    evidence->calls += trial->samples[head].calls;
    if (trial->samples[head].calls > evidence->process_calls) evidence->process_calls = trial->samples[head].calls;
    if (trial->interleaved)
        add_rounds(evidence, trial, head, base, out_of_time);
    else
        add_whole(evidence, &pair, out_of_time);
    if (!evidence->is_done) return true;
    struct comparison *comparison = &evidence->comparison;
    if (!trial->interleaved) {
        const struct metric_def *def = &deciding_metric(&trial->samples[head].result)->def;
        comparison->metric = arena_strdup(evidence->arena, def->name);
        comparison->higher_is_better = def->higher_is_better;
    }
    comparison->calls = evidence->calls;
    comparison->process_calls = evidence->process_calls;
    comparison->seconds = evidence->seconds;
    comparison->stopped_early = !out_of_time;
    if (comparison->verdict == VERDICT_INCONCLUSIVE) comparison->seconds_needed = seconds_needed(comparison);
    return true;
}

bool evidence_is_futile(const struct evidence *evidence, double share_used) {
    return evidence->is_probed && sequential_is_futile(current_test(evidence), share_used);
}

const struct comparison *evidence_verdict(const struct evidence *evidence) {
    return evidence->is_done ? &evidence->comparison : NULL;
}

bool evidence_resume(struct evidence *evidence) {
    const struct comparison *comparison = &evidence->comparison;
    if (!evidence->whole.standard.may_resume || evidence->is_resumed || comparison->verdict != VERDICT_INCONCLUSIVE ||
        comparison->pairs >= MOST_PAIRS)
        return false;
    evidence->is_resumed = true;
    /* The second pass may have the time for a longer probe. */
    evidence->is_done = evidence->is_probed = false;
    return true;
}
