/* Which change of a run is explained next, and against which build. */
#include "harness/explain/explain.h"
#include "harness/jobs/measuring.h"
#include "results/verdict/standing.h"

#include <math.h>

static const double MOST_BUDGET_SHARE = 0.25;
/* One edit may move every kernel of a library, and the cause of such changes is known without sampling. */
enum { MOST_SAMPLED_LAYOUT_CHANGES = 3 };

bool change_is_worth_sampling(struct measuring *run, const struct comparison *comparison) {
    return !comparison->layout_only || run->revision->session->job.strict ||
           ++run->layout_changes <= MOST_SAMPLED_LAYOUT_CHANGES;
}

/* The last that showed the change. Where the anchor and the previous build both did, that is the previous one, which
 * differs from the head by this commit alone. */
static const struct pairing *pairing_to_explain(const struct measurement *measurement) {
    const struct pairing *pairing = measurement->pairings->first;
    while (pairing && (pairing_is_with_baseline(pairing) || pairing->other.moves_code ||
                       pairing->comparison.verdict != measurement->result->comparison->verdict))
        pairing = pairing->next;
    return pairing;
}

static void set_diff(struct arena *arena, struct case_result *result, const char *hot_diff) {
    if (!result->artifact->diff) result->artifact->diff = json_own(arena, json_object());
    json_set_text(result->artifact->diff, "disassembly", hot_diff);
    if (!json_object_get(result->artifact->diff, "from"))
        json_set_text(result->artifact->diff, "from", result->comparison->base_artifact);
}

bool case_explain(struct session *session, struct measurement *measurement, struct error *err) {
    struct case_result *result = measurement->result;
    const struct pairing *pairing = pairing_to_explain(measurement);
    struct explained explained;
    if (!pairing) return true;
    struct comparison comparison = pairing->comparison;
    comparison.layout_only = result->comparison->layout_only;
    comparison.random_layouts = result->comparison->random_layouts;
    progress_enter(&session->progress, PHASE_EXPLAINING);
    bool ok = explain_change(&explained, measurement, &pairing->other, &comparison, session->job.time, err);
    progress_enter(&session->progress, PHASE_MEASURING);
    if (!ok) return false;
    result->comparison->explanation = explained.explanation;
    if (explained.hot_diff && result->artifact) set_diff(measurement->arena, result, explained.hot_diff);
    return true;
}

static bool is_worse(const struct case_result *one, const struct case_result *other) {
    if (standing_of(one) != standing_of(other)) return standing_of(one) < standing_of(other);
    return fabs(log(one->comparison->ratio)) > fabs(log(other->comparison->ratio));
}

struct measured_case *cases_next_to_explain(struct measured_case *cases, size_t count) {
    struct measured_case *worst = NULL;
    for (struct measured_case *entry = cases; entry < cases + count; entry++)
        if (entry->is_unexplained && (!worst || is_worse(&entry->result, &worst->result))) worst = entry;
    return worst;
}

double cases_explaining_seconds(const struct measured_case *cases, size_t count, double budget) {
    double seconds = 0;
    for (size_t i = 0; i < count; i++) seconds += cases[i].is_unexplained ? explain_seconds(&cases[i].result) : 0;
    return fmin(seconds, MOST_BUDGET_SHARE * budget);
}
