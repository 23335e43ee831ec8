#include "results/gate/merge_base.h"

#include "base/git.h"
#include "base/map.h"
#include "results/sql.h"

bool merge_base_find(struct arena *arena, const char **id, const char *root, const char *target, const char *head,
                     struct error *err) {
    const char *target_id = NULL, *head_id = NULL;
    if (!git_resolve(arena, &head_id, root, head, err)) return false;
    if (git_resolve(arena, &target_id, root, target, err)) {
        *id = git_ask(arena, root, STRINGS(arena, "merge-base", target_id, head_id));
        if (*id) return true;
        error_set(err, ERR_INPUT, "%s and %s have no commit in common", target, head);
    }
    const char *shallow = git_ask(arena, root, STRINGS(arena, "rev-parse", "--is-shallow-repository"));
    if (shallow && text_equal(shallow, "true"))
        error_set_hint(err, "the clone is shallow: fetch both branches with --unshallow, or check out with "
                            "fetch-depth: 0 on GitHub and GIT_DEPTH: 0 on GitLab");
    return false;
}

bool merge_base_measured(struct store *store, struct arena *arena, const char **id, const char *project,
                         const char *root, const char *base, struct error *err) {
    static const char sql[] =
        "SELECT DISTINCT commit_id FROM runs JOIN timelines ON timeline = timelines.key"
        " WHERE commit_id NOT NULL AND NOT dirty AND NOT withdrawn AND project = ifnull(?, project)";
    struct command_result result;
    struct strings commits;
    struct map measured = {0};
    if (!sql_list(store, arena, &commits, sql, VALUES(sql_text(project)), err) ||
        !git_run(arena, &result, root, STRINGS(arena, "rev-list", "--first-parent", base, "--"), err))
        return false;
    for (size_t i = 0; i < commits.count; i++) map_put(arena, &measured, commits.items[i], &commits.items[i]);
    struct strings line = strings_split(arena, result.output, "\n");
    *id = NULL;
    for (size_t i = 0; i < line.count && !*id; i++)
        if (map_get(&measured, line.items[i])) *id = line.items[i];
    return true;
}
