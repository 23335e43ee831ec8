#include "harness/anchors/levels.h"

#include "base/members.h"

/* A rebuilt pair may seem this much cheaper by chance, and each move to it would write off a little growth. */
static const double SURE_GAIN = 0.95;

#define LEVEL(name) MEMBER(struct level, name)

static const struct json_member members[] = {
    MEMBER_AS("known", struct level, is_known),
    LEVEL(value),
    LEVEL(latest),
    LEVEL(limit),
    LEVEL(commit),
    LEVEL(suite),
    LEVEL(build),
    LEVEL(passed),
    {0},
};

/* Growth that was reported is accepted, as a slowdown is. A gain is kept, so that losing it again counts as growth. */
static bool moves(struct level before, const struct growth *growth) {
    if (!growth || growth->verdict == GATE_NONE || !before.commit) return true;
    if (growth->verdict == GATE_WITHIN) return growth->ratio < (growth->rebuilds ? SURE_GAIN : 1);
    return growth->verdict == GATE_EXCEEDED || !before.is_known;
}

struct level level_after(struct level before, struct level own, const struct growth *growth) {
    if (moves(before, growth) && (own.is_known || !growth || growth->verdict != GATE_INCOMPARABLE)) return own;
    before.latest = own.is_known ? own.value : -1;
    before.limit = own.limit;
    if (growth->verdict == GATE_WITHIN) before.passed = own.build;
    return before;
}

json_t *levels_json(const struct level levels[GATED_COUNT]) {
    json_t *object = json_object();
    for (enum gated_metric i = 0; i < GATED_COUNT; i++)
        if (levels[i].commit) json_object_set_new(object, gated_metric_name(i), members_json(members, &levels[i]));
    return object;
}

void levels_read(struct arena *arena, struct level levels[GATED_COUNT], const json_t *object) {
    for (enum gated_metric i = 0; i < GATED_COUNT; i++)
        members_read(arena, members, &levels[i], json_object_get(object, gated_metric_name(i)));
}
