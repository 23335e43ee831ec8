/* Changes as the overview and the commit page show them: by section, and within it by commit. */
#pragma once

#include "results/site/parts.h"

/* The changes of one section at one commit, worst first. */
struct change_group {
    struct change **members;
    size_t count;
    int section;
};

/* By section. Open regressions come worst first, and all others newest first. */
struct change_groups {
    struct change_group *items;
    size_t count;
};

/* The changes must be sorted. */
struct change_groups group_changes(struct arena *arena, struct changes changes);
/* Sets `common` where the listing left it out, in the groups of the first `most` members. */
bool group_find_common(const struct timeline *timelines, size_t timeline_count, struct arena *arena,
                       const struct change_group *group, size_t most);
/* With all their members. A new reference. */
json_t *groups_json(struct change_groups groups);

/* Adds to a project's entry in the index the totals of each section, and as many groups as `room` bytes hold.
 * `timelines` has one for each of its machines. */
bool add_overview(json_t *entry, const struct timeline *timelines, struct change_groups groups, size_t room);
