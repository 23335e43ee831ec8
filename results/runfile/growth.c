#include "results/runfile/growth.h"

#include "results/runfile/fields.h"

const char *gate_verdict_name(enum gate_verdict verdict) {
    static const char *const names[GATE_VERDICT_COUNT] = {[GATE_WITHIN] = "within",
                                                          [GATE_INCONCLUSIVE] = "inconclusive",
                                                          [GATE_INCOMPARABLE] = "incomparable",
                                                          [GATE_EXCEEDED] = "exceeded"};
    return names[verdict];
}

struct growth *case_growth(const struct case_result *result, const char *metric) {
    for (size_t i = 0; i < result->growth_count; i++)
        if (text_equal(result->growths[i].metric, metric)) return &result->growths[i];
    return NULL;
}

struct growth *case_add_growth(struct arena *arena, struct case_result *result, const char *metric) {
    struct growth *growth = case_growth(result, metric);
    if (growth) return growth;
    /* A new array, since copies of the result may share the old one. */
    growth = arena_alloc(arena, result->growth_count + 1, sizeof *growth);
    if (result->growth_count) memcpy(growth, result->growths, result->growth_count * sizeof *growth);
    result->growths = growth;
    growth[result->growth_count].metric = metric;
    return &growth[result->growth_count++];
}

static json_t *growth_json(const struct growth *growth) {
    json_t *object = json_object();
    json_set_text(object, "verdict", gate_verdict_name(growth->verdict));
    if (growth->limit > 0) json_object_set_new(object, "limit", json_real(growth->limit));
    if (growth->ratio > 0)
        json_object_update_new(
            object, json_pack("{sfsfsf}", "ratio", growth->ratio, "base", growth->base, "head", growth->head));
    if (growth->floor > 0) json_object_set_new(object, "floor", json_real(growth->floor));
    if (growth->rebuilds) json_object_set_new(object, "rebuilds", json_integer((json_int_t)growth->rebuilds));
    json_set_text(object, "base_commit", growth->base_commit);
    json_set_text(object, "previous_commit", growth->previous_commit);
    json_set_text(object, "reason", growth->reason);
    json_set_text(object, "waiver", growth->waiver);
    return object;
}

json_t *growths_json(const struct case_result *result) {
    json_t *object = result->growth_count ? json_object() : NULL;
    for (size_t i = 0; i < result->growth_count; i++)
        json_object_set_new(object, result->growths[i].metric, growth_json(&result->growths[i]));
    return object;
}

static double size_or_zero(const json_t *object, const char *key) {
    double size = json_get_number(object, key);
    return size >= 1 / FIELD_LARGEST_NUMBER && size <= FIELD_LARGEST_NUMBER ? size : 0;
}

/* A gate without numbers, or with a verdict that this version does not know, was not evaluated. */
static struct growth growth_read(const char *metric, const json_t *object) {
    const char *word = json_get_text(object, "verdict");
    json_int_t rebuilds = json_integer_value(json_object_get(object, "rebuilds"));
    struct growth growth = {
        .metric = metric,
        .limit = size_or_zero(object, "limit"),
        .floor = size_or_zero(object, "floor"),
        .base = size_or_zero(object, "base"),
        .head = size_or_zero(object, "head"),
        .ratio = size_or_zero(object, "ratio"),
        .rebuilds = rebuilds > 0 ? (size_t)rebuilds : 0,
        .base_commit = json_get_text(object, "base_commit"),
        .previous_commit = json_get_text(object, "previous_commit"),
        .reason = json_get_text(object, "reason"),
        .waiver = json_get_text(object, "waiver"),
    };
    if (growth.limit <= 0) return growth;
    growth.verdict = GATE_INCOMPARABLE;
    for (enum gate_verdict i = GATE_WITHIN; word && growth.ratio > 0 && i < GATE_VERDICT_COUNT; i++)
        if (text_equal(word, gate_verdict_name(i))) growth.verdict = i;
    return growth;
}

void growths_read(struct arena *arena, struct case_result *result, json_t *object) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        struct growth growth = growth_read(json_object_iter_key(at), json_object_iter_value(at));
        if (growth.limit > 0 || growth.ratio > 0 || growth.floor > 0)
            *ARENA_PUSH(arena, result->growths, result->growth_count) = growth;
    }
}
