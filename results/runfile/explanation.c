#include "results/runfile/explanation.h"

#include "results/runfile/fields.h"

json_t *explanation_json(const struct explanation *explanation) {
    if (!explanation) return NULL;
    json_t *object = json_object();
    const char *newer = explanation->cause == CAUSE_UNKNOWN ? json_get_text(explanation->evidence, "cause") : NULL;
    json_set_text(object, "cause", newer ? newer : cause_name(explanation->cause));
    json_set_text(object, "function", explanation->function);
    json_set_text(object, "text", explanation->text);
    json_object_update_missing(object, explanation->evidence);
    return object;
}

const struct explanation *explanation_read(struct arena *arena, json_t *object) {
    const char *text = json_get_text(object, "text"), *word = json_get_text(object, "cause");
    if (!text || !*text) return NULL;
    struct explanation *explanation = arena_alloc(arena, 1, sizeof *explanation);
    json_t *evidence = json_own(arena, json_copy(object));
    *explanation = (struct explanation){CAUSE_UNKNOWN, json_get_text(object, "function"), text, evidence};
    for (enum cause cause = CAUSE_UNKNOWN; word && cause < CAUSE_COUNT; cause++) {
        if (!text_equal(word, cause_name(cause))) continue;
        explanation->cause = cause;
        json_object_del(evidence, "cause");
    }
    json_object_del(evidence, "text");
    if (explanation->function) json_object_del(evidence, "function");
    if (!json_object_size(evidence)) explanation->evidence = NULL;
    return explanation;
}

json_t *random_layouts_json(const struct random_layouts *layouts) {
    if (!layouts->pairs) return NULL;
    return json_pack("{sssfsfsfsI}", "verdict", verdict_name(layouts->verdict), "ratio", layouts->ratio, "low",
                     layouts->low, "high", layouts->high, "pairs", (json_int_t)layouts->pairs);
}

static bool is_ratio(double number) {
    return number >= 1 / FIELD_LARGEST_NUMBER && number <= FIELD_LARGEST_NUMBER;
}

struct random_layouts random_layouts_read(const json_t *object) {
    const char *word = json_get_text(object, "verdict");
    json_int_t pairs = json_integer_value(json_object_get(object, "pairs"));
    struct random_layouts layouts = {VERDICT_SAME, json_get_number(object, "ratio"), json_get_number(object, "low"),
                                     json_get_number(object, "high"), (size_t)pairs};
    bool has_numbers = pairs > 0 && is_ratio(layouts.ratio) && is_ratio(layouts.low) && is_ratio(layouts.high);
    for (; word && has_numbers && layouts.verdict < VERDICT_INCOMPARABLE; layouts.verdict++)
        if (text_equal(word, verdict_name(layouts.verdict))) return layouts;
    return (struct random_layouts){0};
}
