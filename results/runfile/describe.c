#include "results/runfile/describe.h"

#include "base/clock.h"
#include "base/git.h"

bool commit_describe(struct arena *arena, struct run_commit *described, const char *root, const char *id, bool is_head,
                     struct error *err) {
    struct git_commit commit;
    if (!git_describe(arena, &commit, root, id, err)) return false;
    *described = (struct run_commit){
        .id = commit.id,
        .parents = commit.parents,
        .subject = text_clean(arena, commit.subject),
        .author = commit.author,
        .time = clock_format_utc(arena, (time_t)commit.time),
        .branch = is_head ? git_branch(arena, root, "HEAD") : NULL,
        .depth = commit.depth,
    };
    return true;
}

const char *describe_project_at(struct arena *arena, const char *url) {
    struct strings parts = strings_split(arena, url, "/:");
    for (size_t i = parts.count; i-- > 0;) {
        const char *part = parts.items[i];
        size_t length = strlen(part) - (text_ends(part, ".git") ? strlen(".git") : 0);
        if (length && *part != '.') return text_clean(arena, arena_strndup(arena, part, length));
    }
    return NULL;
}

/* From the remote where there is one, so that clones in differently named folders agree. */
const char *describe_project(struct arena *arena, const char *root) {
    const char *url = root ? git_ask(arena, root, STRINGS(arena, "config", "remote.origin.url")) : NULL;
    const char *name = root ? describe_project_at(arena, url ? url : root) : NULL;
    return name ? name : "default";
}
