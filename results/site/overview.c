/* Changes as the site has them: all of a project's, and the few that the first view shows. */
#include "results/site/parts.h"

#include <stdlib.h>

enum { MOST_MEMBERS_SHOWN = 3 };

/* The open changes of one group. */
struct group {
    const struct change **members;
    size_t count;
};

json_t *changes_json(struct changes changes) {
    json_t *array = json_array();
    for (size_t i = 0; i < changes.count; i++) json_array_append_new(array, change_json(&changes.items[i]));
    return array;
}

static int worst_first(const void *left, const void *right) {
    const struct change *a = ((const struct group *)left)->members[0], *b = ((const struct group *)right)->members[0];
    double a_size = change_size(a), b_size = change_size(b);
    return a_size != b_size ? (a_size < b_size) - (a_size > b_size) : (a > b) - (a < b);
}

static json_t *group_json(struct arena *arena, const struct group *group) {
    struct strings machines = {0};
    json_t *worst = json_array();
    for (size_t i = 0; i < group->count; i++) {
        if (i < MOST_MEMBERS_SHOWN) json_array_append_new(worst, change_json(group->members[i]));
        if (!strings_contain(machines, group->members[i]->machine))
            strings_push(arena, &machines, group->members[i]->machine);
    }
    strings_sort(machines);
    return json_own(arena, json_pack("{sIsoso}", "count", (json_int_t)group->count, "machines", json_strings(machines),
                                     "worst", worst));
}

json_t *overview_json(const struct project *project, struct arena *arena, struct changes changes, size_t room) {
    struct group *groups = NULL;
    size_t count = 0;
    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &changes.items[i];
        if (!change_is_open(change)) continue;
        if (!count || !text_equal(groups[count - 1].members[0]->group, change->group))
            ARENA_PUSH(arena, groups, count)->count = 0;
        *ARENA_PUSH(arena, groups[count - 1].members, groups[count - 1].count) = change;
    }
    if (count) qsort(groups, count, sizeof *groups, worst_first);
    json_t *shown = json_array();
    for (size_t i = 0, used = 0; i < count; i++) {
        json_t *group = group_json(arena, &groups[i]);
        used += json_dumpb(group, NULL, 0, JSON_COMPACT);
        if (used > room) break;
        json_array_append(shown, group);
    }
    return json_pack("{ss ss? ss? ss sI sI so}", "name", project->name, "trunk", project->trunk, "repository",
                     project->repository, "path", site_project_path(arena, project), "changes",
                     (json_int_t)changes.count, "open_groups", (json_int_t)count, "open", shown);
}
