#include "results/runfile/comparison.h"

static bool read_verdict(const struct fields *in, enum verdict *verdict) {
    const char *name = "";
    if (!field_text(in, "verdict", REQUIRED, &name)) return false;
    for (*verdict = VERDICT_SAME; *verdict < VERDICT_COUNT; ++*verdict)
        if (text_equal(name, verdict_name(*verdict))) return true;
    return field_reject(in, "verdict", "must be slower, faster, same, inconclusive or incomparable, not \"%.40s\"",
                        name);
}

static bool read_ratio(const struct fields *in, const char *key, enum presence presence, double *ratio) {
    return field_number(in, key, presence, ratio) &&
           (*ratio >= 1e-100 || field_reject(in, key, "must be above 0, not %g", *ratio));
}

static bool read_numbers(const struct fields *in, struct comparison *pair) {
    if (!read_ratio(in, "ratio", REQUIRED, &pair->ratio)) return false;
    pair->low = pair->high = pair->ratio;
    if (!read_ratio(in, "low", OPTIONAL, &pair->low) || !read_ratio(in, "high", OPTIONAL, &pair->high)) return false;
    *pair = comparison_converted(*pair);
    return field_number(in, "confidence", OPTIONAL, &pair->confidence) &&
           field_number(in, "threshold", OPTIONAL, &pair->threshold) &&
           field_number(in, "detectable", OPTIONAL, &pair->detectable) && field_count(in, "pairs", &pair->pairs);
}

static bool read_base(const struct fields *top, struct comparison *pair) {
    json_t *object = NULL;
    if (!field_value(top, "base", OPTIONAL, JSON_OBJECT, &object)) return false;
    struct fields in = fields_within(top, "base", object);
    return field_text(&in, "commit", OPTIONAL, &pair->base_commit) &&
           field_text(&in, "artifact", OPTIONAL, &pair->base_artifact) &&
           field_text(&in, "case", OPTIONAL, &pair->base_case);
}

/* A kind that this version does not know counts as a step. */
static bool read_attribution(const struct fields *top, struct attribution *attribution) {
    json_t *object = NULL;
    const char *name = "";
    if (!field_value(top, "change", OPTIONAL, JSON_OBJECT, &object)) return false;
    struct fields in = fields_within(top, "change", object);
    if (!object) return true;
    if (!field_text(&in, "kind", REQUIRED, &name)) return false;
    attribution->kind = ATTRIBUTED_STEP;
    for (enum attribution_kind kind = ATTRIBUTED_STEP; kind < ATTRIBUTED_COUNT; kind++)
        if (text_equal(name, attribution_name(kind))) attribution->kind = kind;
    return field_name(&in, "from", REQUIRED, &attribution->from);
}

static bool read_comparison(const struct fields *of_case, const char *key, const struct case_result *result,
                            struct comparison **out) {
    json_t *object = NULL;
    if (!field_value(of_case, key, OPTIONAL, JSON_OBJECT, &object)) return false;
    if (!object) return true;
    struct fields in = fields_within(of_case, key, object);
    struct comparison *pair = *out = arena_alloc(in.arena, 1, sizeof *pair);
    if (!field_name(&in, "metric", OPTIONAL, &pair->metric) || !read_verdict(&in, &pair->verdict)) return false;
    const struct metric *metric = case_metric(result, comparison_metric(pair));
    pair->higher_is_better = metric && metric->def.higher_is_better;
    return (pair->verdict == VERDICT_INCOMPARABLE || read_numbers(&in, pair)) &&
           field_flag(&in, "same_code", &pair->same_code) && field_text(&in, "reason", OPTIONAL, &pair->reason) &&
           read_base(&in, pair);
}

bool comparisons_read(const struct fields *of_case, struct case_result *result) {
    struct fields in = fields_within(of_case, "comparison", json_object_get(of_case->object, "comparison"));
    return read_comparison(of_case, "comparison", result, &result->comparison) &&
           field_text(&in, "waiver", OPTIONAL, &result->waiver) && read_attribution(&in, &result->attribution) &&
           read_comparison(of_case, "baseline", result, &result->baseline);
}
