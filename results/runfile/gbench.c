#include "results/runfile/gbench.h"

/* How well a row stands for its benchmark. Only the best rows of each are read. */
enum row_rank { RANK_NONE, RANK_MEAN, RANK_MEDIAN, RANK_REPETITION };

struct row {
    json_t *fields;
    const char *benchmark;
    enum row_rank rank;
};

struct family {
    enum row_rank best;
    size_t rows;
};

/* The length of `name` without the suffix that marks an aggregate; all of it if there is none. */
static size_t stem_length(const char *name) {
    static const char *const suffixes[] = {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"};
    for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
        if (text_ends(name, suffixes[i])) return strlen(name) - strlen(suffixes[i]);
    return strlen(name);
}

/* Old versions and the CSV have no run_type, and mark an aggregate only by its name. */
static struct row classify(struct arena *arena, json_t *fields, const char *name) {
    const char *type = json_get_text(fields, "run_type"), *kind = json_get_text(fields, "aggregate_name");
    const char *run_name = json_get_text(fields, "run_name");
    size_t stem = stem_length(name);
    if (type ? !text_equal(type, "aggregate") : !name[stem]) return (struct row){fields, name, RANK_REPETITION};
    if (!kind) kind = name[stem] ? name + stem + 1 : "";
    struct row row = {fields, run_name ? run_name : arena_strndup(arena, name, stem), RANK_NONE};
    if (text_equal(kind, "mean")) row.rank = RANK_MEAN;
    if (text_equal(kind, "median")) row.rank = RANK_MEDIAN;
    return row;
}

static bool is_counter(const char *key, const json_t *value) {
    static const char *const others[] = {"family_index", "per_family_instance_index",
                                         "repetitions",  "repetition_index",
                                         "threads",      "iterations",
                                         "real_time",    "cpu_time"};
    for (size_t i = 0; i < ARRAY_LEN(others); i++)
        if (text_equal(key, others[i])) return false;
    return json_is_number(value) || json_is_null(value);
}

static struct metric_def counter_measure(const char *name) {
    if (text_equal(name, "bytes_per_second")) return (struct metric_def){name, "B/s", true, METRIC_UNSTATED};
    if (text_equal(name, "max_bytes_used") || text_equal(name, "total_allocated_bytes"))
        return (struct metric_def){name, .unit = "B"};
    /* The output does not say which counters are rates. */
    return unit_is_rate(name) ? (struct metric_def){name, "1/s", true, METRIC_UNSTATED}
                              : (struct metric_def){name, .unit = ""};
}

static bool read_failure(struct readings *readings, const struct row *row) {
    bool failed = json_is_true(json_object_get(row->fields, "error_occurred"));
    if (!failed && !json_is_true(json_object_get(row->fields, "skipped"))) return false;
    readings_fail(readings, row->benchmark, failed ? CASE_FAILED : CASE_SKIPPED,
                  json_get_text(row->fields, failed ? "error_message" : "skip_message"));
    return true;
}

static void read_numbers(struct readings *readings, const struct row *row, bool has_cpu_time) {
    const char *name = row->benchmark, *unit = json_get_text(row->fields, "time_unit"), *key = NULL;
    double scale = unit_seconds(unit ? unit : "ns"), cpu_time = json_get_number(row->fields, "cpu_time");
    if (scale == 0) {
        readings_skip(readings, name, "the time unit \"%s\" is unknown", unit);
        return;
    }
    readings_add(readings, name, WALL_TIME, json_get_number(row->fields, "real_time") * scale);
    if (has_cpu_time && cpu_time > 0)
        readings_add(readings, name, (struct metric_def){"cpu_time", .unit = "s"}, cpu_time * scale);
    json_t *value = NULL;
    json_object_foreach(row->fields, key, value) {
        if (is_counter(key, value))
            readings_add(readings, name, counter_measure(key), json_get_number(row->fields, key));
    }
}

static void read_row(struct readings *readings, struct row row, const struct family *family, bool has_cpu_time) {
    const char *name = json_get_text(row.fields, "name");
    /* Aggregates never come alone, so this is a benchmark that happens to be called window_mean. */
    if (family->rows == 1 && row.rank != RANK_NONE && !json_object_get(row.fields, "run_type"))
        row = (struct row){row.fields, name, RANK_REPETITION};
    if (read_failure(readings, &row)) return;
    if (family->best == RANK_NONE)
        readings_skip(readings, name, "a statistic over other rows, not a benchmark");
    else if (row.rank >= family->best)
        read_numbers(readings, &row, has_cpu_time);
}

void gbench_read(struct readings *readings, const json_t *output) {
    struct arena *arena = readings->arena;
    const json_t *entries = json_object_get(output, "benchmarks");
    struct row *rows = NULL;
    size_t count = 0;
    struct map families = {0};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *name = readings_name(readings, entries, "benchmarks", i, "name");
        if (!name) continue;
        struct row row = classify(arena, json_array_get(entries, i), name);
        struct family *family = map_obtain(arena, &families, row.benchmark, sizeof *family);
        if (row.rank > family->best) family->best = row.rank;
        family->rows++;
        *ARENA_PUSH(arena, rows, count) = row;
    }
    /* bench-run --gbench-json fills cpu_time only because compare.py needs it. */
    const char *program = json_get_text(json_object_get(output, "context"), "executable");
    bool has_cpu_time = !program || !text_equal(program, "bench-run");
    for (size_t i = 0; i < count; i++) read_row(readings, rows[i], map_get(&families, rows[i].benchmark), has_cpu_time);
}

bool gbench_parse(struct readings *readings, const char *text, size_t length, const char *origin, struct error *err) {
    json_t *output = NULL;
    if (!json_parse_foreign(readings->arena, &output, text, length, origin, err)) return false;
    if (!json_is_array(json_object_get(output, "benchmarks")))
        return fail(err, ERR_INPUT, "%s is not Google Benchmark's JSON: it has no list of \"benchmarks\"", origin);
    gbench_read(readings, output);
    readings_finish(readings);
    return true;
}
