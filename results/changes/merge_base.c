#include "results/changes/merge_base.h"

#include "base/git.h"
#include "base/map.h"
#include "results/store/catalog.h"

bool merge_base_measured(struct store *store, struct arena *arena, const char **id, const char *project,
                         const char *root, const char *base, struct error *err) {
    struct command_result result;
    struct strings commits;
    struct map measured = {0};
    if (!store_measured_commits(store, arena, &commits, project, err) ||
        !git_run(arena, &result, root, STRINGS(arena, "rev-list", "--first-parent", base, "--"), err))
        return false;
    for (size_t i = 0; i < commits.count; i++) map_put(arena, &measured, commits.items[i], &commits.items[i]);
    struct strings line = strings_split(arena, result.output, "\n");
    *id = NULL;
    for (size_t i = 0; i < line.count && !*id; i++)
        if (map_get(&measured, line.items[i])) *id = line.items[i];
    return true;
}
