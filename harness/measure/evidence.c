#include "harness/measure/evidence.h"

#include "harness/measure/sequential.h"
#include "results/verdict/roles.h"

#include <math.h>

struct evidence {
    struct arena *arena;
    struct standard standard;
    struct sequential_test test;
    double seconds;
    size_t calls;
    bool is_done;
};

struct evidence *evidence_new(struct arena *arena, struct standard standard) {
    struct evidence *evidence = arena_alloc(arena, 1, sizeof *evidence);
    evidence->arena = arena;
    evidence->standard = standard;
    evidence->test.threshold = standard.threshold;
    evidence->test.cases_in_family = standard.cases_in_family;
    evidence->test.only_order = standard.only_order;
    return evidence;
}

void evidence_plan(const struct evidence *evidence, struct trial *trial) {
    (void)evidence, (void)trial;
}

bool evidence_add(struct evidence *evidence, const struct trial *trial, size_t head, size_t base, bool out_of_time,
                  struct error *err) {
    const struct metric *ours = deciding_metric(&trial->samples[head].result);
    const struct metric *theirs = deciding_metric(&trial->samples[base].result);
    if (!text_equal(theirs->def.name, ours->def.name) || !text_equal(theirs->def.unit, ours->def.unit))
        return fail(err, ERR_FAILED, "it reports %s in %s, not %s in %s", theirs->def.name, theirs->def.unit,
                    ours->def.name, ours->def.unit);
    if (!(theirs->value > 0 && ours->value > 0))
        return fail(err, ERR_FAILED, "a ratio needs values above 0, and %s went from %g to %g", ours->def.name,
                    theirs->value, ours->value);
    double log_ratio = trial->interleaved ? rounds_log_ratio(&trial->rounds, head, base)
                                          : log(ours->value / theirs->value) * (ours->def.higher_is_better ? -1 : 1);
    evidence->seconds += trial->seconds;
    evidence->calls += trial->samples[head].calls;
    evidence->is_done = sequential_add(&evidence->test, log_ratio, out_of_time);
    if (!evidence->is_done) return true;
    struct comparison *comparison = &evidence->test.comparison;
    double half = log(comparison->high / comparison->low) / 2;
    comparison->metric = trial->interleaved ? NULL : arena_strdup(evidence->arena, ours->def.name);
    comparison->higher_is_better = ours->def.higher_is_better;
    comparison->calls = evidence->calls;
    comparison->seconds = evidence->seconds;
    comparison->stopped_early = !out_of_time;
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        comparison->seconds_needed = evidence->seconds * fmax(2, pow(2 * half / comparison->threshold, 2));
    return true;
}

const struct comparison *evidence_verdict(const struct evidence *evidence) {
    return evidence->is_done ? &evidence->test.comparison : NULL;
}

bool evidence_resume(struct evidence *evidence) {
    if (!evidence->standard.may_resume || evidence->test.comparison.verdict != VERDICT_INCONCLUSIVE ||
        evidence->test.count >= MOST_PAIRS)
        return false;
    evidence->standard.may_resume = evidence->is_done = false;
    evidence->test.confirm_at = 0;
    return true;
}
