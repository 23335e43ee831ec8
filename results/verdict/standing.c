#include "results/verdict/standing.h"

#include "results/verdict/verdict.h"

enum standing standing_of_comparison(const struct case_result *result) {
    static const enum standing by_verdict[VERDICT_COUNT] = {
        [VERDICT_SAME] = STANDING_SAME,
        [VERDICT_SLOWER] = STANDING_SLOWER,
        [VERDICT_FASTER] = STANDING_FASTER,
        [VERDICT_INCONCLUSIVE] = STANDING_INCONCLUSIVE,
        [VERDICT_INCOMPARABLE] = STANDING_INCOMPARABLE,
    };
    if (result->status != CASE_OK) return case_status_is_failure(result->status) ? STANDING_FAILED : STANDING_SKIPPED;
    if (result->replaced && !comparison_has_ratio(result->comparison)) return STANDING_REPLACED;
    if (!result->comparison) return STANDING_MEASURED;
    enum standing standing = by_verdict[result->comparison->verdict];
    if (standing == STANDING_SLOWER && result->comparison->layout_only) standing = STANDING_LAYOUT;
    if (standing == STANDING_FASTER && result->comparison->layout_only) standing = STANDING_FASTER_BY_LAYOUT;
    if (comparison_is_masked(result->comparison)) standing = STANDING_MASKED;
    return standing_is_slowdown(standing) && result->waiver ? STANDING_WAIVED : standing;
}

/* A gate without a verdict counts only where there was something to compare with. */
static enum standing standing_of_gate(const struct case_result *result, const struct growth *growth) {
    if (growth->verdict == GATE_EXCEEDED) return growth->waiver ? STANDING_WAIVED : STANDING_OVER_LIMIT;
    if (!result->comparison || result->replaced || growth->verdict <= GATE_WITHIN) return STANDING_MEASURED;
    return growth->verdict == GATE_INCOMPARABLE ? STANDING_INCOMPARABLE : STANDING_INCONCLUSIVE;
}

/* A waiver for one metric must not hide that another has no verdict. */
static enum standing worse_of(enum standing one, enum standing other) {
    enum standing worse = one < other ? one : other, better = one < other ? other : one;
    return worse == STANDING_WAIVED && standing_fails(better, true) ? better : worse;
}

enum standing standing_of(const struct case_result *result) {
    enum standing standing = standing_of_comparison(result);
    for (size_t i = 0; result->status == CASE_OK && i < result->growth_count; i++)
        standing = worse_of(standing, standing_of_gate(result, &result->growths[i]));
    return standing;
}

const char *standing_name(enum standing standing) {
    static const char *const names[STANDING_COUNT] = {
        [STANDING_FAILED] = "failed",
        [STANDING_SLOWER] = "slower",
        [STANDING_OVER_LIMIT] = "over limit",
        [STANDING_WAIVED] = "waived",
        [STANDING_LAYOUT] = "slower by layout",
        [STANDING_MASKED] = "masked by layout",
        [STANDING_VANISHED] = "vanished",
        [STANDING_INCOMPARABLE] = "incomparable",
        [STANDING_INCONCLUSIVE] = "inconclusive",
        [STANDING_SKIPPED] = "skipped",
        [STANDING_FASTER] = "faster",
        [STANDING_FASTER_BY_LAYOUT] = "faster by layout",
        [STANDING_REPLACED] = "replaced",
        [STANDING_SAME] = "same",
        [STANDING_MEASURED] = "measured",
    };
    return names[standing];
}

bool standing_fails(enum standing standing, bool strict) {
    return standing <= STANDING_OVER_LIMIT || (strict && standing >= STANDING_LAYOUT && standing <= STANDING_SKIPPED);
}

bool standing_is_slowdown(enum standing standing) {
    return standing == STANDING_SLOWER || standing == STANDING_LAYOUT || standing == STANDING_MASKED;
}
