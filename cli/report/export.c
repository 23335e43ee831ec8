/* bench-report export: the store as JSON, or its results as one table. */
#include "cli/report/commands.h"
#include "reporters/csv.h"
#include "results/history/project.h"
#include "results/runfile/read.h"

enum { MOST_PARAM_COLUMNS = 1000 };

struct exporter {
    struct arena *arena;
    struct store *store;
    FILE *stream;
    struct strings params;
    struct map is_listed;
};

typedef bool run_visitor(struct exporter *own, const struct run *run, struct error *err);

/* The visitor sees the machine and the cases under today's names. */
static bool visit_run(struct exporter *own, struct project *project, const struct run_row *row, run_visitor *visit,
                      struct error *err) {
    SCRATCH_ARENA(arena);
    struct run run;
    const char *text = project_run_text(project, &arena, row);
    if (!text || !run_parse(&arena, &run, text, strlen(text), err)) return fail_context(err, "reading run %s", row->id);
    run.machine = project_machine_name(project, run.machine);
    for (size_t i = 0; i < run.case_count; i++) run.cases[i].id = project_case_id(project, &arena, run.cases[i].id);
    return visit(own, &run, err);
}

static bool visit_project(struct exporter *own, const char *name, run_visitor *visit, struct error *err) {
    SCRATCH_ARENA(arena);
    struct project project;
    if (!project_load(&project, own->store, &arena, name, err)) return false;
    for (size_t i = 0; i < project.machine_count; i++)
        for (size_t j = 0; j < project.machines[i].run_count; j++)
            if (!visit_run(own, &project, &project.machines[i].runs[j], visit, err)) return false;
    return true;
}

static bool visit_runs(struct exporter *own, run_visitor *visit, struct error *err) {
    struct strings projects;
    if (!store_project_names(own->store, own->arena, &projects, NULL, err)) return false;
    for (size_t i = 0; i < projects.count; i++)
        if (!visit_project(own, projects.items[i], visit, err)) return false;
    return true;
}

static bool gather_params(struct exporter *own, const struct run *run, struct error *err) {
    const char *name = NULL;
    json_t *value = NULL;
    for (size_t i = 0; i < run->case_count; i++) {
        json_object_foreach(run->cases[i].params, name, value) {
            if (map_add(own->arena, &own->is_listed, name))
                strings_push(own->arena, &own->params, arena_strdup(own->arena, name));
        }
    }
    if (own->params.count <= MOST_PARAM_COLUMNS) return true;
    error_set(err, ERR_INPUT, "the cases have over %d names of parameters, and each would be a column",
              MOST_PARAM_COLUMNS);
    return fail_hint(err, "export them as JSON, without --csv");
}

static bool print(struct exporter *own, const char *text, struct error *err) {
    return fputs(text, own->stream) >= 0 || fail_errno(err, "cannot write the export");
}

static bool print_run(struct exporter *own, const struct run *run, struct error *err) {
    SCRATCH_ARENA(arena);
    return print(own, csv_lines(&arena, run, own->params), err);
}

/* The runs are read twice, so that only one is in memory at a time. */
static bool print_table(struct exporter *own, struct error *err) {
    if (!visit_runs(own, gather_params, err)) return false;
    strings_sort(own->params);
    return print(own, csv_header(own->arena, own->params), err) && visit_runs(own, print_run, err);
}

static bool write_table(struct exporter *own, const char *path, struct error *err) {
    own->stream = text_equal(path, "-") ? stdout : fopen(path, "we");
    if (!own->stream) return fail_errno(err, "cannot write %s", path);
    bool ok = store_begin_reading(own->store, err) && store_end(own->store, print_table(own, err), err);
    bool is_closed = own->stream == stdout || fclose(own->stream) == 0;
    return ok && (is_closed || fail_errno(err, "cannot write %s", path));
}

bool report_export(struct cli_call *call, struct error *err) {
    const char *csv = ((const struct report_settings *)call->settings)->outputs.csv;
    struct exporter own = {.arena = call->arena};
    if ((csv && !report_check_path(csv, err)) || !report_open_store(call, &own.store, TO_READ, err)) return false;
    return csv ? write_table(&own, csv, err) : store_export(own.store, stdout, err);
}
