#include "results/changes/analysis.h"

#include <math.h>

struct finding *window_add(const struct window *window, enum change_kind kind, const struct case_entry *before,
                           const struct case_entry *entry) {
    struct finding *finding = ARENA_PUSH(window->arena, window->findings->items, window->findings->count);
    *finding = (struct finding){
        .case_id = window->case_id,
        .kind = kind,
        .block = window->block,
        .since = before ? before->place->id : NULL,
        .place = entry->place->id,
        .run = entry->run->id,
        .before = NAN,
        .after = NAN,
        .ratio = NAN,
        .low = NAN,
        .high = NAN,
        .causes = "[]",
    };
    return finding;
}

static void find_status_changes(const struct window *window) {
    static const enum change_kind kinds[] = {
        [STATE_OK] = FINDING_OK_AGAIN, [STATE_FAILED] = CHANGE_FAILURE, [STATE_ABSENT] = CHANGE_VANISHED};
    for (size_t i = window->core_from; i < window->core_to; i++) {
        const struct case_entry *entry = &window->entries[i], *before = i ? entry - 1 : NULL;
        if (before ? before->state == entry->state : entry->state != STATE_FAILED) continue;
        if (before && entry->state == STATE_ABSENT && entry_is_placeholder(window->project, before))
            window_add(window, FINDING_OK_AGAIN, before, entry);
        if (before && entry->state == STATE_ABSENT &&
            (!entry_can_vanish(window->project, before) || entry_is_replaced(window->line, before, entry)))
            continue;
        struct finding *finding = window_add(window, kinds[entry->state], before, entry);
        finding->worse = entry->state != STATE_OK;
        if (entry->state != STATE_FAILED) continue;
        finding->status = (enum case_status)entry->result->status;
        finding->note = entry->result->message;
        if (before) explain(window, finding, before, entry, NULL);
    }
}

static bool starts_block(struct entries entries, size_t at) {
    if (at < REACH || at + REACH >= entries.count) return false;
    int64_t tag = entries.items[at].place->tag;
    for (size_t step = 1; step <= REACH; step++)
        if (entries.items[at - step].place->tag <= tag || entries.items[at + step].place->tag <= tag) return false;
    return true;
}

static void analyse_block(struct window *window, struct entries entries, size_t from, size_t to) {
    size_t first = from ? from - REACH : 0, last = to < entries.count ? to + REACH : to;
    window->block = from ? entries.items[from].place->id : NULL;
    window->next_block = to < entries.count ? entries.items[to].place->id : NULL;
    window->entries = entries.items + first;
    window->count = last - first;
    window->core_from = from - first;
    window->core_to = to - first;
    find_status_changes(window);
    find_paired_changes(window);
    find_gated_changes(window);
    find_steps(window);
}

static size_t first_at_or_after(struct entries entries, const struct place *place) {
    size_t at = 0;
    while (at < entries.count && entries.items[at].place < place) at++;
    return at;
}

/* The nearest cuts on both sides that do not depend on the dirty places; else the ends of the entries. */
static struct span find_firm_cuts(const struct line *line, struct entries entries, struct span dirty) {
    size_t low = first_at_or_after(entries, line->places + dirty.from);
    struct span cuts = {low > REACH ? low - REACH - 1 : 0, first_at_or_after(entries, line->places + dirty.to) + REACH};
    while (cuts.from && !starts_block(entries, cuts.from)) cuts.from--;
    while (cuts.to < entries.count && !starts_block(entries, cuts.to)) cuts.to++;
    if (cuts.to > entries.count) cuts.to = entries.count;
    return cuts;
}

static size_t first_margin(size_t last) {
    enum { LEAST = 2 * REACH, MOST = 8 * REACH };
    return last < LEAST ? LEAST : last > MOST ? MOST : last;
}

/* Loads ever more around the dirty places, until there is a firm cut or an end of the line on each side. */
static struct entries load_enough(const struct sweep *sweep, struct arena *arena, struct span *cuts,
                                  const struct tracked_case *tracked) {
    const struct line *line = sweep->line;
    struct span dirty = sweep->dirty;
    for (size_t back = first_margin(sweep->margins.from), on = first_margin(sweep->margins.to);; back *= 2, on *= 2) {
        size_t from = dirty.from > back ? dirty.from - back : 0;
        size_t to = dirty.to + on < line->count ? dirty.to + on : line->count;
        struct entries entries = entries_load(line, arena, tracked, from, to);
        *cuts = find_firm_cuts(line, entries, dirty);
        if ((cuts->from || !from) && (cuts->to < entries.count || to == line->count)) return entries;
    }
}

static void note_extent(struct sweep *sweep, struct entries entries, struct span cuts) {
    const struct place *places = sweep->line->places;
    sweep->redone = (struct span){0, NOWHERE};
    sweep->margins = (struct span){sweep->dirty.from, sweep->line->count - sweep->dirty.to};
    if (cuts.from) {
        sweep->redone.from = (size_t)(entries.items[cuts.from].place - places);
        sweep->margins.from -= (size_t)(entries.items[cuts.from - REACH].place - places);
    }
    if (cuts.to < entries.count) {
        sweep->redone.to = (size_t)(entries.items[cuts.to].place - places);
        sweep->margins.to = (size_t)(entries.items[cuts.to + REACH].place - places) + 1 - sweep->dirty.to;
    }
}

void analyse_case(struct sweep *sweep, struct arena *arena, struct findings *findings,
                  const struct tracked_case *tracked) {
    SCRATCH_ARENA(scratch);
    struct window window = {sweep->line->project, arena, &scratch, findings, .case_id = tracked->id,
                            .line = sweep->line};
    struct span cuts = {0};
    struct entries entries = load_enough(sweep, &scratch, &cuts, tracked);
    note_extent(sweep, entries, cuts);
    for (size_t from = cuts.from, to = from + 1; to <= cuts.to; to++) {
        if (to < cuts.to && !starts_block(entries, to)) continue;
        analyse_block(&window, entries, from, to);
        from = to;
    }
}
