/* Which changes later ones have undone. */
#include "results/changes/entries.h"
#include "results/changes/listing.h"

#include <math.h>

/* The share of a change that may remain. */
static const double REMAINDER = 0.25;

static bool same_series(const struct change *a, const struct change *b) {
    return a->metric == b->metric && a->unit == b->unit && text_equal(a->case_id, b->case_id);
}

static void recover(struct change *change, struct change *by) {
    change->recovered = true;
    change->recovered_by = by->commit;
    by->recovery |= change->worse && !by->worse;
}

/* A faster machine or a smaller input mends no commit, nor the reverse. */
static void follow_level(struct change *change, const struct change *end) {
    double total = log(change->ratio);
    for (struct change *later = change + 1; later < end && same_series(change, later); later++) {
        if (later->kind != change->kind && !(change_is_of_code(later) && change_is_of_code(change))) continue;
        total += log(later->ratio);
        /* Where a level is zero or below there is no ratio, but there are the levels. */
        double left = isnan(total) ? (later->after - change->before) / (change->after - change->before)
                                   : total / log(change->ratio);
        if (later->worse == change->worse || !(left <= REMAINDER)) continue;
        recover(change, later);
        return;
    }
}

static void follow_status(struct change *change, const struct change *end) {
    for (struct change *later = change + 1; later < end && same_series(change, later); later++) {
        if (later->kind != FINDING_OK_AGAIN && change->kind != CHANGE_VANISHED) continue;
        recover(change, later);
        return;
    }
}

/* Runs without a commit end with a repository's first commit, so none of them will show that the case runs again. */
static bool follow_into_trunk(const struct line *loose, struct change *change) {
    if (!loose->project->graph.trunk_count) return true;
    struct arena *arena = loose->project->arena;
    if (!machine_load_cases(loose->project, loose->machine)) return false;
    const struct tracked_case *tracked = machine_find_case(loose->machine, change->case_id);
    struct line trunk = line_of_trunk(loose->project, loose->machine);
    struct entries before = {0}, after = {0};
    if (tracked && trunk.count &&
        !(entries_load(loose, arena, &before, tracked, 0, loose->count) &&
          entries_load(&trunk, arena, &after, tracked, 0, trunk.count)))
        return false;
    for (size_t i = 0; before.count && i < after.count && !change->recovered; i++) {
        const struct case_entry *entry = &after.items[i];
        change->recovered =
            entry->state == STATE_OK && entry->run->started >= before.items[before.count - 1].run->started;
        if (change->recovered) change->recovered_by = entry->place->id;
    }
    return true;
}

bool find_recoveries(const struct line *line, struct change *changes, size_t count) {
    for (struct change *change = changes; change < changes + count; change++) {
        bool of_status = change->kind == CHANGE_FAILURE || change->kind == CHANGE_VANISHED;
        if (change->kind != FINDING_OK_AGAIN) (of_status ? follow_status : follow_level)(change, changes + count);
        if (of_status && !change->recovered && !change->commit && !follow_into_trunk(line, change)) return false;
    }
    return true;
}
