/* The values that a case's gates compare with. Each kept build has them from the one before, and they move only as
 * level_after() says, whatever becomes of the anchor. So growth in small steps adds up. */
#pragma once

#include "results/verdict/gates.h"

struct level {
    bool is_known; /* else it has no `value` or `latest` */
    double value;
    double latest;      /* of the build that keeps this level; negative if that had none */
    double limit;       /* of that build's gate, or 0 */
    const char *commit; /* that had the value */
    const char *suite;  /* of that commit's build: see struct kept_build */
    /* For a cost of the build, as ids of struct build_cost: the build that had the value, and the last to pass. */
    const char *build, *passed;
};

/* The level that the next commit is held to. `own` is the build's, and `growth` may be NULL. */
struct level level_after(struct level before, struct level own, const struct growth *growth);

/* An object with a member for each metric that has a level, as a new reference. Those that are read point into it. */
json_t *levels_json(const struct level levels[GATED_COUNT]);
void levels_read(struct arena *arena, struct level levels[GATED_COUNT], const json_t *object);
