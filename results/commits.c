#include "results/commits.h"

#include "results/sql.h"

bool store_commits(struct store *store, struct arena *arena, struct commit **commits, size_t *count,
                   const char *project, struct error *err) {
    /* Where runs disagree, max() prefers the one that knows more, whichever came first. */
    static const char sql[] = "SELECT commit_id, max(ifnull(subject, '')), max(ifnull(author, '')), max(committed),"
                              " max(depth) FROM timelines JOIN runs ON timeline = timelines.key"
                              " WHERE project = ? AND commit_id IS NOT NULL GROUP BY commit_id";
    static const char parents[] =
        "SELECT parent FROM parents WHERE project = ? AND commit_id = ? ORDER BY position, parent";
    bool ok = true;
    *commits = NULL;
    *count = 0;
    struct query query = query_start(store, sql, VALUES(sql_text(project)));
    while (ok && query_next(&query)) {
        struct commit *commit = ARENA_PUSH(arena, *commits, *count);
        *commit = (struct commit){
            .id = arena_strdup(arena, query_text(&query, 0)),
            .subject = arena_strdup(arena, query_text(&query, 1)),
            .author = arena_strdup(arena, query_text(&query, 2)),
            .time = query_real(&query, 3),
            .depth = query_integer(&query, 4),
        };
        ok = sql_list(store, arena, &commit->parents, parents, VALUES(sql_text(project), sql_text(commit->id)), err);
    }
    if (!query_end(&query, err) || !ok) return false;
    commits_sort(*commits, *count);
    return true;
}
