#include "results/verdict/verdict.h"

enum comparability comparability_of(struct workload base, struct workload head) {
    if (base.threads && head.threads && (base.threads != head.threads || base.cold != head.cold)) return NOT_COMPARABLE;
    return base.hash && head.hash && !text_equal(base.hash, head.hash) ? COMPARABLE_ON_REQUEST : COMPARABLE;
}

enum verdict verdict_of(const struct comparison *comparison) {
    double above = 1 + comparison->threshold, below = 1 - comparison->threshold;
    if (comparison->low > 1 && comparison->ratio > above) return VERDICT_SLOWER;
    if (comparison->high < 1 && comparison->ratio < below) return VERDICT_FASTER;
    return comparison->low >= below && comparison->high <= above ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}

bool comparison_is_settled(const struct comparison *comparison) {
    return comparison->verdict == VERDICT_SAME || comparison->low > 1 + comparison->threshold ||
           comparison->high < 1 - comparison->threshold;
}

bool comparison_blames_code(const struct comparison *comparison) {
    return verdict_is_change(comparison->verdict) && !comparison->layout_only;
}

bool comparison_is_masked(const struct comparison *comparison) {
    const struct random_layouts *random = &comparison->random_layouts;
    return random->pairs && random->verdict == VERDICT_SLOWER && comparison->verdict != VERDICT_SLOWER;
}

struct comparison comparison_of_code(const struct comparison *comparison) {
    const struct random_layouts *random = &comparison->random_layouts;
    struct comparison code = *comparison;
    if (random->pairs && random->verdict != VERDICT_INCONCLUSIVE) {
        code.verdict = random->verdict;
        code.ratio = random->ratio, code.low = random->low, code.high = random->high;
    } else if (comparison->layout_only) {
        code.verdict = VERDICT_SAME;
        code.ratio = code.low = code.high = 1;
    }
    return code;
}

bool comparison_is_by_identity(const struct comparison *comparison) {
    return comparison->same_code && !comparison->pairs && comparison->verdict == VERDICT_SAME;
}

struct comparison comparison_of_same_code(double threshold) {
    return (struct comparison){VERDICT_SAME,           .ratio = 1,       .low = 1, .high = 1, .confidence = 1,
                               .threshold = threshold, .same_code = true};
}

struct comparison comparison_refused(const char *reason) {
    return (struct comparison){VERDICT_INCOMPARABLE, .reason = reason};
}
