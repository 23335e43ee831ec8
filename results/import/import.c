#include "results/import/importer.h"

#include "base/clock.h"
#include "results/runfile/describe.h"
#include "results/runfile/read.h"

#include <stdarg.h>

void import_remark(struct import *import, const char *format, ...) {
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (map_get(&import->remarks, text)) return;
    map_put(import->arena, &import->remarks, text, import);
    strings_push(import->arena, &import->report->remarks, text_clean(import->arena, text));
}

/* Commits, or unless `ok` undoes, what import_text() has added since the last commit. */
static bool end_batch(struct import *import, bool ok) {
    if (import->batch_started == 0) return ok;
    ok = store_end_batch(import->store, ok, import->err);
    if (ok) import->report->added += import->pending;
    import->pending = 0;
    import->batch_started = 0;
    return ok;
}

static void refuse(struct import *import, const char *origin, const char *cause) {
    import->report->refused++;
    import_remark(import, "refused %s: %s", origin, cause);
}

bool import_text(struct import *import, const char *text, size_t length, const char *origin) {
    enum store_outcome outcome = STORE_ADDED;
    if (import->batch_started == 0) {
        if (!store_begin_batch(import->store, import->err)) return false;
        import->batch_started = clock_now();
    }
    if (!store_restore_line(import->store, &outcome, text, length, import->err)) {
        if (import->err->kind != ERR_INPUT) return false;
        refuse(import, origin, import->err->cause);
    } else if (outcome == STORE_CONFLICT) {
        refuse(import, origin, "the store has other content under its id");
    } else {
        ++*(outcome == STORE_ADDED ? &import->pending : &import->report->repeated);
    }
    return clock_now() - import->batch_started < STORE_BATCH_SECONDS || end_batch(import, true);
}

static bool recognise(struct import *import, const struct importer **importer) {
    struct source *source = import->source;
    struct error *err = import->err;
    if (!source_read_line(source, err)) return false;
    if (source_is_blank(source)) return fail(err, ERR_INPUT, "%s is empty", source->name);
    bool parsed = source_parse(import->arena, source, err);
    *importer = importer_for(source, true);
    if (*importer) return true;
    size_t first_line = source->text.length;
    if (!source_read_rest(source, err)) return false;
    if (source->text.length > first_line) parsed = source_parse(import->arena, source, err);
    *importer = importer_for(source, false);
    if (*importer || !parsed) return *importer != NULL;
    error_set(err, ERR_INPUT, "%s is in no format that can be imported", source->name);
    return fail_hint(err, "these can: %s", importer_names(import->arena));
}

static bool check_options(const struct import_options *options, struct error *err) {
    return (!options->project || run_check_name(options->project, "--project", err)) &&
           (!options->machine || run_check_name(options->machine, "--machine", err)) &&
           (!options->commit || run_check_name(options->commit, "--commit", err));
}

bool import_file(struct store *store, struct arena *arena, struct import_report *report,
                 const struct import_options *options, const char *path, struct error *err) {
    struct import import = {arena, store, *options, .report = report, .err = err};
    const struct importer *importer = NULL;
    *report = (struct import_report){0};
    if (!check_options(options, err) || !source_open(arena, &import.source, path, err) ||
        !recognise(&import, &importer))
        return false;
    report->format = importer->name;
    import.project = describe_project(arena, options->root);
    if (!end_batch(&import, importer->read(&import))) return false;
    if (report->refused)
        return fail(err, ERR_INPUT, "%s: %zu refused, for the reasons above", import.source->name, report->refused);
    return report->added || report->repeated || fail(err, ERR_INPUT, "%s holds no results", import.source->name);
}
