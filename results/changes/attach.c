/* Finding the change that a triage record speaks of, wherever detection has since moved it. */
#include "results/changes/listing.h"

static bool same_text(const char *a, const char *b) {
    return a && b && text_equal(a, b);
}

/* A rebase gives a commit a new id, and keeps its subject and author. */
static bool was_rebased(const struct line *line, const struct record *record, const struct change *change) {
    const struct commit *old = record->commit ? map_get(&line->project->graph.by_id, record->commit) : NULL;
    return old && old->position == NOWHERE && line_position(line, old->id) == NOWHERE &&
           same_text(old->subject, change->subject) && same_text(old->author, change->author);
}

/* How far the change is from where the record saw it, or NOWHERE if it is another. */
static size_t distance(const struct line *line, const struct record *record, const struct change *change,
                       const struct finding *finding) {
    if (!change->id || change->worse != record->worse || !text_equal(change->metric, record->metric)) return NOWHERE;
    if (text_equal(change->id, record->change)) return 0;
    struct span then =
        record->commit ? span_of(line, record->from, record->commit) : span_of(line, NULL, record->seen_in);
    struct span now = span_of(line, finding->since, finding->place);
    if (spans_match(then, now, finding->paired || !finding->metric))
        return then.to > now.to ? then.to - now.to : now.to - then.to;
    return was_rebased(line, record, change) ? line->count : NOWHERE;
}

static size_t first_of_case(const struct finding *findings, size_t count, const char *id) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (strcmp(findings[middle].case_id, id) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void attach_triage(const struct line *line, struct arena *arena, struct change *changes, const struct finding *findings,
                   size_t count) {
    const struct project *project = line->project;
    for (size_t i = 0; count && i < project->triage_count; i++) {
        const struct record *record = &project->triage[i];
        if (!text_equal(project_machine_name(project, record->machine), line->machine->name)) continue;
        const char *id = project_case_id(project, arena, record->case_id);
        size_t nearest = NOWHERE, least = NOWHERE;
        for (size_t j = first_of_case(findings, count, id); j < count && text_equal(findings[j].case_id, id); j++) {
            size_t far = distance(line, record, &changes[j], &findings[j]);
            if (far < least) nearest = j, least = far;
        }
        if (nearest != NOWHERE) changes[nearest].triage = record;
    }
    for (size_t i = 0; i < count; i++)
        if (changes[i].triage) changes[i].id = changes[i].triage->change;
}
