/* What a pair's own run said of its cause. A finding keeps it among its causes, and a change has it as members. */
#include "results/changes/analysis.h"

#include "results/runfile/accuracy.h"
#include "results/runfile/explanation.h"
#include "results/verdict/causes.h"
#include "results/verdict/wording.h"

#include <math.h>

struct comparison pair_account(struct project *project, struct arena *arena, const struct case_entry *entry) {
    json_t *facts = project_json(project, arena, entry->paired_result->facts);
    return (struct comparison){
        .ratio = entry->pair->ratio,
        .accuracy = outputs_read(json_object_get(facts, "outputs")),
        .random_layouts = random_layouts_read(json_object_get(facts, "random_layouts")),
        .explanation = explanation_read(arena, json_object_get(facts, "explanation")),
        .higher_is_better = project->metrics[entry->pair->metric].higher_is_better,
    };
}

/* Takes the reference to `detail`, which becomes the member `key`. */
static void add_leading(json_t *causes, const char *kind, const char *text, const char *key, json_t *detail) {
    json_t *cause = json_pack("{ssso}", "kind", kind, "text", json_text(text));
    if (key) json_object_set_new(cause, key, detail);
    json_array_append_new(causes, cause);
}

json_t *leading_causes(struct arena *arena, const struct comparison *account) {
    json_t *causes = json_own(arena, json_array());
    struct random_layouts own = comparison_converted(*account).random_layouts;
    if (account->explanation)
        add_leading(causes, "explanation", explanation_describe(arena, account->explanation), "explanation",
                    explanation_json(account->explanation));
    if (account->layout_only) add_leading(causes, "layout", LAYOUT_ONLY_TEXT, NULL, NULL);
    if (own.pairs)
        add_leading(causes, "random-layouts", both_ratios_describe(arena, account), "random_layouts",
                    random_layouts_json(&own));
    if (account->usual_ratio > 0)
        add_leading(causes, "mean", mean_describe(arena, account->usual_ratio), "usual_ratio",
                    json_real(account->usual_ratio));
    const char *accuracy = accuracy_describe(arena, &account->accuracy);
    if (accuracy) add_leading(causes, "accuracy", accuracy, NULL, NULL);
    return causes;
}

static void take_member(struct arena *arena, json_t **member, json_t *cause, const char *key) {
    if (!json_object_get(cause, key)) return;
    *member = json_own(arena, json_incref(json_object_get(cause, key)));
    json_object_del(cause, key);
}

static json_t *without_evidence(struct arena *arena, json_t *explanation) {
    return json_own(arena, json_pack("{sO*sO*ss}", "cause", json_object_get(explanation, "cause"), "function",
                                     json_object_get(explanation, "function"), "text",
                                     explanation_describe(arena, explanation_read(arena, explanation))));
}

void change_set_causes(struct arena *arena, struct change *change, json_t *causes, bool with_evidence) {
    struct strings texts = {0};
    for (size_t i = 0; i < json_array_size(causes); i++) {
        json_t *cause = json_array_get(causes, i);
        const char *text = json_get_text(cause, "text");
        take_member(arena, &change->explanation, cause, "explanation");
        take_member(arena, &change->random_layouts, cause, "random_layouts");
        change->usual_ratio = fmax(change->usual_ratio, json_get_number(cause, "usual_ratio"));
        /* It is told beside the ratio. */
        if (text && text_equal(json_get_text(cause, "kind"), "accuracy")) {
            change->accuracy = text;
            continue;
        }
        /* After an explanation, that goes without saying. */
        if (text && !(change->explanation && text_equal(text, CODE_CHANGED_TEXT))) strings_push(arena, &texts, text);
    }
    if (change->explanation && !with_evidence) change->explanation = without_evidence(arena, change->explanation);
    change->causes = causes;
    change->cause = texts.count ? causes_join(arena, texts) : NULL;
}
