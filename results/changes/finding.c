#include "results/changes/finding.h"

#define COLUMNS                                                                                                        \
    "case_id, metric, kind, block, border, from_border, since, place, run, before, after, ratio, low, high, worse,"    \
    " paired, provisional, excused, status, note, diff, causes, fresh"

/* Places by which a detected step may shift as more points come. */
enum { SLACK = 2 };

static struct finding read_row(struct arena *arena, const struct query *row) {
    return (struct finding){
        .case_id = query_copy(arena, row, 0),
        .metric = (uint32_t)query_integer(row, 1),
        .kind = (enum change_kind)query_integer(row, 2),
        .block = query_copy(arena, row, 3),
        .border = query_copy(arena, row, 4),
        .from_border = query_integer(row, 5),
        .since = query_copy(arena, row, 6),
        .place = query_copy(arena, row, 7),
        .run = query_copy(arena, row, 8),
        .before = query_real(row, 9),
        .after = query_real(row, 10),
        .ratio = query_real(row, 11),
        .low = query_real(row, 12),
        .high = query_real(row, 13),
        .worse = query_integer(row, 14),
        .paired = query_integer(row, 15),
        .provisional = query_integer(row, 16),
        .excused = query_integer(row, 17),
        .status = (enum case_status)query_integer(row, 18),
        .note = query_integer(row, 19),
        .diff = query_integer(row, 20),
        .causes = query_copy(arena, row, 21),
        .fresh = query_integer(row, 22),
        .key = query_integer(row, 23),
    };
}

bool findings_load(struct project *project, struct arena *arena, struct findings *findings, int64_t analysis,
                   const char *case_id) {
    struct query query =
        case_id
            ? query_start(project->store, "SELECT " COLUMNS ", key FROM findings WHERE analysis = ? AND case_id = ?",
                          VALUES(sql_integer(analysis), sql_text(case_id)))
            : query_start(project->store, "SELECT " COLUMNS ", key FROM findings WHERE analysis = ?",
                          VALUES(sql_integer(analysis)));
    while (query_next(&query)) *ARENA_PUSH(arena, findings->items, findings->count) = read_row(arena, &query);
    return query_end(&query, project->err);
}

bool findings_load_near(struct project *project, struct arena *arena, struct findings *findings, int64_t analysis,
                        const char *start) {
    static const char sql[] =
        "SELECT " COLUMNS ", key FROM findings WHERE analysis = ?1 AND case_id IN"
        " (SELECT case_id FROM findings WHERE analysis = ?1 AND (substr(place, 1, length(?2)) = ?2"
        " OR ?2 IS NULL AND place IN (SELECT place FROM findings WHERE analysis = ?1 AND fresh)))";
    struct query query = query_start(project->store, sql, VALUES(sql_integer(analysis), sql_text(start)));
    while (query_next(&query)) *ARENA_PUSH(arena, findings->items, findings->count) = read_row(arena, &query);
    return query_end(&query, project->err);
}

bool finding_save(struct project *project, const struct finding *it, int64_t analysis) {
    return sql_run(project->store, NULL,
                   "INSERT INTO findings (" COLUMNS ", analysis)"
                   " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   VALUES(sql_text(it->case_id), sql_integer(it->metric), sql_integer(it->kind), sql_text(it->block),
                          sql_text(it->border), sql_integer(it->from_border), sql_text(it->since), sql_text(it->place),
                          sql_text(it->run), sql_real(it->before), sql_real(it->after), sql_real(it->ratio),
                          sql_real(it->low), sql_real(it->high), sql_integer(it->worse), sql_integer(it->paired),
                          sql_integer(it->provisional), sql_integer(it->excused), sql_integer(it->status),
                          sql_integer(it->note), sql_integer(it->diff), sql_text(it->causes), sql_integer(it->fresh),
                          sql_integer(analysis)),
                   project->err);
}

struct span span_of(const struct line *line, const char *since, const char *place) {
    struct span span = {line_position(line, since), line_position(line, place)};
    if (span.from >= span.to) span.from = span.to ? span.to - 1 : 0;
    return span;
}

bool spans_match(struct span a, struct span b, bool paired) {
    size_t slack = paired ? 0 : SLACK;
    if (a.to == NOWHERE || b.to == NOWHERE) return false;
    return a.to == b.to || (a.from < b.to + slack && b.from < a.to + slack);
}
