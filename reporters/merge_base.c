#include "reporters/merge_base.h"

#include "base/git.h"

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
