/* Which changes later ones have undone. */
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

void find_recoveries(struct change *changes, size_t count) {
    for (struct change *change = changes; change < changes + count; change++) {
        if (change->kind == CHANGE_FAILURE || change->kind == CHANGE_VANISHED)
            follow_status(change, changes + count);
        else if (change->kind != FINDING_OK_AGAIN)
            follow_level(change, changes + count);
    }
}
