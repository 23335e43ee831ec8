/* bench-report changes. */
#include "cli/report/commands.h"

#include "cli/report/listing.h"

/* A line for each change, so that no tree of them all is ever held. */
static bool write_json(struct changes changes, const char *path, struct error *err) {
    struct text text = {0};
    text_printf(&text, "[");
    for (size_t i = 0; i < changes.count; i++) {
        struct arena arena = {0};
        const char *line = text_trim(json_format(&arena, json_own(&arena, change_json(&changes.items[i]))));
        text_printf(&text, "%s\n%s", i ? "," : "", line);
        arena_free(&arena);
    }
    text_printf(&text, "%s]\n", changes.count ? "\n" : "");
    bool ok = report_write_path(path, text.data, err);
    text_free(&text);
    return ok;
}

bool report_changes(struct cli_call *call, struct error *err) {
    const struct report_settings *settings = call->settings;
    struct change_query query = {settings->project, settings->machine, settings->branch,
                                 report_expand_revision(call->arena, settings->commit),
                                 .diffs = settings->json || settings->commit};
    struct store *store = NULL;
    struct changes changes;
    if (settings->json && !report_check_path(settings->json, err)) return false;
    if (!report_open_store(call, &store, TO_READ, err) || !changes_list(store, call->arena, &changes, &query, err))
        return false;
    if (settings->json && !write_json(changes, settings->json, err)) return false;
    if (!settings->json || !text_equal(settings->json, "-"))
        print_changes(stdout, call->arena, changes, settings->commit != NULL);
    return true;
}
