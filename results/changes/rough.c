#include "results/changes/rough.h"

#include "base/stats.h"

#include <math.h>

enum { MOST_COMPARED = 16, NEAR = 5 };

/* As logarithms: the least step that rough values can show, 10%, and the most that they are taken to be too good, 25%.
 */
static const double LEAST_ROUGH_STEP = 0.095, LARGEST_LUCK = 0.22;

/* The values of one sort that lie nearest to the step, on one side. */
struct side_values {
    double items[MOST_COMPARED];
    size_t count;
    size_t near; /* of the NEAR points next to the step */
};

static struct side_values collect(const struct rough_check *check, bool is_rough, bool after) {
    struct side_values side = {0};
    size_t at = check->step.index, length = after ? check->room.to - at : at - check->room.from;
    for (size_t i = 0; i < length && side.count < MOST_COMPARED; i++) {
        size_t point = after ? at + i : at - 1 - i;
        if (check->is_rough[point] != is_rough) continue;
        side.items[side.count++] = check->values[point];
        side.near += i < NEAR;
    }
    return side;
}

/* Whether they show at least half of the step. */
static bool confirm(const struct level_step *step, const struct side_values *before, const struct side_values *after) {
    double shown = stats_median(after->items, after->count) - stats_median(before->items, before->count);
    return shown / (step->after - step->before) >= 0.5;
}

bool rough_step_stands(const struct rough_check *check) {
    const struct level_step *step = &check->step;
    struct side_values rough[] = {collect(check, true, false), collect(check, true, true)};
    struct side_values full[] = {collect(check, false, false), collect(check, false, true)};
    if (!rough[0].count && !rough[1].count) return true;
    double size = fabs(log(step->after / step->before));
    bool by_full = full[0].count && full[1].count, by_rough = rough[0].count && rough[1].count;
    if (by_full && !confirm(step, &full[0], &full[1])) return false;
    if (!rough[0].near && !rough[1].near) return true;
    if (by_rough && !confirm(step, &rough[0], &rough[1])) return false;
    if (full[0].count >= NEAR && full[1].count >= NEAR) return true;
    if (by_full || by_rough) return !(size < LEAST_ROUGH_STEP);
    /* Full values that are far worse than the rough ones before them are not explained by the mix. */
    return check->may_be_commit && check->is_worse && full[1].count && size > LARGEST_LUCK;
}
