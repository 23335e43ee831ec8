/* Reading the table `results`. */
#include "results/store/catalog.h"

#include "results/store/parts.h"

#include <stdlib.h>

/* Reading past this many runs' keys costs about as much as seeking. */
enum { LONGEST_SKIP = 32 };

struct wanted_run {
    int64_t key;
    size_t index; /* in the query */
    size_t start; /* 1 + where its result starts in the bytes that were read, or 0 */
};

static bool is_sound(const struct packed_result *result, size_t length, size_t metric_count) {
    if (length < sizeof *result || length < packed_summary_size(result) || length != packed_size(result) ||
        result->status >= CASE_STATUS_COUNT)
        return false;
    for (uint32_t i = 0; i < result->point_count; i++)
        if (packed_points(result)[i].metric >= metric_count) return false;
    const struct packed_pair *pair = packed_pair(result);
    return !pair || (pair->verdict < VERDICT_COUNT && packed_find(result, pair->metric));
}

/* Appends the results of one case to `bytes`, for the runs from `run` to `last`, whose keys ascend. */
static bool read_range(struct store *store, struct text *bytes, int64_t case_key, struct wanted_run *run,
                       const struct wanted_run *last, size_t metric_count, struct error *err) {
    static const char sql[] = "SELECT run, packed FROM results WHERE case_key = ? AND run BETWEEN ? AND ? ORDER BY run";
    struct query row =
        query_start(store, sql, VALUES(sql_integer(case_key), sql_integer(run->key), sql_integer(last->key)));
    bool sound = true;
    while (sound && query_next(&row)) {
        int64_t key = query_integer(&row, 0);
        while (run < last && run->key < key) run++;
        if (run->key != key || run->start) continue;
        size_t length = 0;
        const void *packed = query_blob(&row, 1, &length);
        run->start = bytes->length + 1;
        if (packed) text_append(bytes, packed, length);
        sound = packed && is_sound((const void *)(bytes->data + run->start - 1), length, metric_count);
    }
    return query_end(&row, err) && (sound || fail(err, ERR_SYSTEM, "the store %s holds a damaged result", store->path));
}

static int by_key(const void *left, const void *right) {
    const struct wanted_run *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

bool store_results(struct store *store, struct arena *arena, const struct packed_result ***results,
                   const struct result_query *query, struct error *err) {
    size_t count = query->run_count;
    struct wanted_run *runs = arena_alloc(arena, count, sizeof *runs);
    struct text bytes = {0};
    bool ok = true, sorted = true;
    for (size_t i = 0; i < count; i++) {
        runs[i] = (struct wanted_run){query->runs[i], .index = i};
        sorted &= !i || runs[i].key > runs[i - 1].key;
    }
    if (!sorted) qsort(runs, count, sizeof *runs, by_key);
    for (size_t i = 0; i < query->case_count; i++) {
        for (size_t start = 0, end = 1; ok && end <= count; end++) {
            if (end < count && runs[end].key - runs[end - 1].key <= LONGEST_SKIP) continue;
            ok = read_range(store, &bytes, query->cases[i], &runs[start], &runs[end - 1], query->metric_count, err);
            start = end;
        }
    }
    const char *packed = text_finish(&bytes, arena);
    *results = arena_alloc(arena, count, sizeof(struct packed_result *));
    for (size_t i = 0; i < count; i++)
        if (runs[i].start) (*results)[runs[i].index] = (const void *)(packed + runs[i].start - 1);
    return ok;
}

bool store_measured_cases(struct store *store, struct arena *arena, struct strings *ids, const char *project,
                          const char *machine, const char *commit, struct error *err) {
    /* CROSS JOIN fixes the order of the loops, so that the cost does not grow with the history. */
    static const char sql[] = "SELECT cases.id, packed FROM timelines"
                              " CROSS JOIN cases ON cases.timeline = timelines.key"
                              " CROSS JOIN runs ON runs.timeline = timelines.key"
                              " CROSS JOIN results ON case_key = cases.key AND run = runs.key"
                              " WHERE project = ? AND machine = ? AND commit_id = ? AND NOT dirty AND NOT withdrawn"
                              " ORDER BY cases.id";
    *ids = (struct strings){0};
    struct query query = query_start(store, sql, VALUES(sql_text(project), sql_text(machine), sql_text(commit)));
    while (query_next(&query)) {
        size_t length = 0;
        const uint8_t *packed = query_blob(&query, 1, &length);
        bool known = ids->count && text_equal(ids->items[ids->count - 1], query_text(&query, 0));
        if (!known && length >= sizeof(struct packed_result) &&
            packed[offsetof(struct packed_result, status)] != CASE_SKIPPED)
            strings_push(arena, ids, query_copy(arena, &query, 0));
    }
    return query_end(&query, err);
}
