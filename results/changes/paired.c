/* Changes from the verdicts of pairs. Commits that were measured out of order, and those of a branch, are all paired
 * with one older build, so several may show one change: each is credited only with what the earlier ones lack. */
#include "results/changes/analysis.h"

#include <math.h>

const struct comparison UNCHANGED = {.ratio = 1, .low = 1, .high = 1, .usual_ratio = 1};

struct comparison ratios_times(struct comparison a, struct comparison b) {
    return (struct comparison){.ratio = a.ratio * b.ratio,
                               .low = a.low * b.low,
                               .high = a.high * b.high,
                               .usual_ratio = a.usual_ratio * b.usual_ratio};
}

struct comparison ratios_over(struct comparison a, struct comparison b) {
    return (struct comparison){.ratio = a.ratio / b.ratio,
                               .low = a.low / b.high,
                               .high = a.high / b.low,
                               .usual_ratio = a.usual_ratio / b.usual_ratio};
}

struct comparison pair_ratios(struct project *project, const struct case_entry *entry) {
    SCRATCH_ARENA(arena);
    const struct packed_pair *pair = entry->pair;
    double usual = json_get_number(project_json(project, &arena, entry->paired_result->facts), "usual_ratio");
    return (struct comparison){
        .ratio = pair->ratio, .low = pair->low, .high = pair->high, .usual_ratio = usual > 0 ? usual : pair->ratio};
}

struct comparison pair_ratios_of_code(struct project *project, const struct case_entry *entry) {
    return pair_is_layout_only(entry->pair) ? UNCHANGED : pair_ratios(project, entry);
}

static const struct packed_pair *deciding_pair(const struct case_entry *entry, uint32_t metric) {
    return pair_decides(entry->pair) && entry->pair->metric == metric ? entry->pair : NULL;
}

/* What earlier pairs have shown between the base of this one and its commit, by following their bases back. */
static struct comparison shown_before(struct project *project, const struct case_entry *entry,
                                      const struct case_entry *earliest, pair_reading *ratios_of) {
    const struct packed_pair *own = entry->pair;
    struct comparison shown = UNCHANGED;
    int64_t wanted = 0; /* the base of the pair last counted */
    while (own->base && entry-- > earliest) {
        if (entry->place->tag == own->base) return wanted ? UNCHANGED : shown;
        if (entry->place->tag == wanted) wanted = 0;
        const struct packed_pair *pair = wanted ? NULL : deciding_pair(entry, own->metric);
        if (pair && verdict_is_change(pair->verdict)) {
            shown = ratios_times(shown, ratios_of(project, entry));
            wanted = pair->base;
        }
        if (pair && pair->base == own->base) return shown;
    }
    return UNCHANGED;
}

static bool credit_by(struct project *project, struct comparison *credit, const struct case_entry *entry,
                      const struct case_entry *earliest, pair_reading *ratios_of) {
    const struct packed_pair *pair = entry->pair;
    struct comparison shown = shown_before(project, entry, earliest, ratios_of);
    bool is_remainder = shown.ratio != 1;
    if (!is_remainder && !verdict_is_change(pair->verdict)) return false;
    *credit = ratios_over(ratios_of(project, entry), shown);
    credit->threshold = fmax(pair->threshold, 0);
    if (is_remainder) return verdict_is_change(verdict_of(credit));
    return ratios_of == pair_ratios || !pair_is_layout_only(pair);
}

/* Luck with the layout may be gone by the next commit. If it were divided out like any change, its end would be blamed
 * on that commit, or would hide a slowdown there. */
bool pair_credit(struct project *project, struct comparison *credit, const struct case_entry *entry,
                 const struct case_entry *earliest) {
    if (!pair_decides(entry->pair)) return false;
    if (entry - earliest > REACH) earliest = entry - REACH;
    if (credit_by(project, credit, entry, earliest, pair_ratios_of_code)) return true;
    if (!credit_by(project, credit, entry, earliest, pair_ratios)) return false;
    credit->layout_only = true;
    return true;
}

/* The nearest entry known not to have the change, or NULL if that lies out of reach. */
static const struct case_entry *last_without(const struct case_entry *entry, const struct case_entry *earliest,
                                             int64_t since, bool narrow) {
    uint32_t metric = entry->pair->metric;
    while (entry-- > earliest)
        if (entry->place->tag == since || (!since && entry->state == STATE_OK) ||
            (narrow && deciding_pair(entry, metric)))
            return entry;
    return NULL;
}

static enum change_kind kind_of(const struct packed_pair *pair) {
    return pair->is_suite_edit ? CHANGE_SUITE : pair->origin == FROM_DRIFT ? CHANGE_DRIFT : CHANGE_STEP;
}

static void add_paired(const struct window *window, const struct case_entry *entry, const struct case_entry *earliest,
                       struct comparison cost) {
    const struct packed_pair *pair = entry->pair;
    bool is_remainder = cost.ratio != pair->ratio;
    enum change_kind kind = cost.layout_only ? CHANGE_STEP : kind_of(pair);
    int64_t since = pair->since ? pair->since : pair->base;
    const struct case_entry *before = last_without(entry, earliest, since, is_remainder || kind != CHANGE_DRIFT);
    struct finding *finding = window_add(window, kind, before, entry);
    cost.higher_is_better = window->project->metrics[pair->metric].higher_is_better;
    struct comparison own = comparison_converted(cost);
    if (!before) finding->since = project_text(window->project, window->arena, since);
    finding->run = entry->paired_run->id;
    finding->metric = pair->metric;
    finding->paired = true;
    finding->worse = cost.ratio > 1;
    finding->ratio = own.ratio;
    finding->low = own.low;
    finding->high = own.high;
    finding->note = pair->waiver;
    finding->diff = pair->diff;
    finding->layout_only =
        cost.layout_only || (is_remainder && before && code_relation_of(window->project, before, entry) == CODE_MOVED);
    /* The run's account is of its whole pair, and so of the earlier commits' changes too. */
    struct comparison account = is_remainder ? cost : pair_account(window->project, window->scratch, entry);
    account.layout_only = finding->layout_only;
    account.usual_ratio = cost.usual_ratio != cost.ratio ? cost.usual_ratio : 0;
    explain(window, finding, before, entry, &account);
}

void find_paired_changes(const struct window *window) {
    for (size_t i = window->core_from; i < window->core_to; i++) {
        const struct case_entry *entry = &window->entries[i], *earliest = entry - (i < REACH ? i : REACH);
        struct comparison credit;
        if (pair_credit(window->project, &credit, entry, earliest)) add_paired(window, entry, earliest, credit);
    }
}
