#include "results/site/memo.h"

#include "results/site/data.h"
#include "results/sql.h"

#include <pthread.h>
#include <stdlib.h>

struct site_memo {
    pthread_mutex_t lock; /* held while the index is made, so that visitors who come together share the work */
    struct arena arena;
    struct site_file file;
    int64_t age;
};

static void release(void *object) {
    struct site_memo *memo = object;
    pthread_mutex_destroy(&memo->lock);
    arena_free(&memo->arena);
    free(memo);
}

struct site_memo *site_memo_new(struct arena *arena) {
    struct site_memo *memo = arena_own(arena, calloc(1, sizeof *memo), release);
    pthread_mutex_init(&memo->lock, NULL);
    return memo;
}

/* The age grows with each run, record and analysis. Reading it first can only make the index again needlessly. */
static bool refresh(struct site_memo *memo, struct store *store, const struct embedded_file *view, struct error *err) {
    int64_t age = 0;
    if (!sql_run(store, &age, "SELECT ifnull(sum(edits + analysed), 0) + (SELECT count(*) FROM records) FROM projects",
                 NULL, err))
        return false;
    if (memo->file.data && age == memo->age) return true;
    arena_free(&memo->arena);
    memo->age = age;
    if (site_read(store, &memo->arena, &memo->file, view, SITE_INDEX, err)) return true;
    memo->file.data = NULL;
    return false;
}

bool site_memo_read(struct site_memo *memo, struct store *store, struct arena *arena, struct site_file *file,
                    const struct embedded_file *view, const char *path, struct error *err) {
    if (!text_equal(path, SITE_INDEX)) return site_read(store, arena, file, view, path, err);
    pthread_mutex_lock(&memo->lock);
    bool ok = refresh(memo, store, view, err);
    *file = memo->file;
    if (ok) file->data = arena_strndup(arena, file->data, file->length);
    pthread_mutex_unlock(&memo->lock);
    return ok;
}
