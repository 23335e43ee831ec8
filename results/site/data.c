#include "results/site/data.h"

#include "base/hash.h"
#include "results/changes/listing.h"
#include "results/site/overview.h"
#include "results/site/results.h"

enum { TIMELINE_DIGITS = 16, OVERVIEW_BYTES = 200 << 10 };

static const char *file_in(struct arena *arena, const char *folder, struct strings names) {
    struct digest hash = hash_strings(names);
    return arena_printf(arena, "%s/%s.js", folder, hash.hex);
}

const char *site_timeline_path(struct arena *arena, const struct project *project, const struct machine *machine) {
    return file_in(arena, SITE_TIMELINES, STRINGS(arena, project->name, machine->name));
}

const char *site_cases_prefix(struct arena *arena, const struct project *project, const struct machine *machine) {
    struct digest hash = hash_strings(STRINGS(arena, project->name, machine->name));
    return arena_printf(arena, SITE_CASES "/%.*s", TIMELINE_DIGITS, hash.hex);
}

const char *site_case_path(struct arena *arena, const char *prefix, const struct tracked_case *tracked) {
    struct digest hash = hash_bytes(tracked->id, strlen(tracked->id));
    return arena_printf(arena, "%s%s.js", prefix, hash.hex + TIMELINE_DIGITS);
}

bool wants(const struct site_sink *sink, const char *start) {
    return !sink->only || text_starts(sink->only, start);
}

bool wants_file(const struct site_sink *sink, const char *path) {
    return !sink->only || text_equal(sink->only, path);
}

bool give_text(const struct site_sink *sink, const char *path, struct text *text, bool made, struct error *err) {
    text_printf(text, "});\n");
    bool ok = made && sink->take(sink->context, path, text->data, text->length, err);
    text_free(text);
    return ok;
}

/* Takes the reference. NULL stands for a failure. */
static bool give_json(const struct site_sink *sink, const char *path, json_t *data, struct error *err) {
    if (!data) return false;
    struct arena arena = {0};
    const char *text =
        arena_printf(&arena, "plumblineData(%s);\n", text_trim(json_format(&arena, json_own(&arena, data))));
    bool ok = sink->take(sink->context, path, text, strlen(text), err);
    arena_free(&arena);
    return ok;
}

static struct timeline timeline_of(struct project *project, struct machine *machine) {
    return (struct timeline){line_of_all_runs(project, machine), line_of_trunk(project, machine),
                             line_of_loose_runs(project, machine)};
}

bool list_timeline(const struct timeline *timeline, struct arena *arena, struct changes *changes) {
    struct change_lister listing = {arena, changes, .without_common = true};
    return list_stored(&listing, &timeline->trunk, false) && list_stored(&listing, &timeline->loose, true);
}

static bool give_timeline(const struct site_sink *sink, struct project *project, struct machine *machine) {
    const char *path = site_timeline_path(project->arena, project, machine);
    const char *prefix = site_cases_prefix(project->arena, project, machine);
    if (!machine->run_count || !(wants_file(sink, path) || wants_charts(sink, project->arena, prefix) ||
                                 wants_results(sink, project, machine)))
        return true;
    struct timeline timeline = timeline_of(project, machine);
    bool ok =
        machine_load_cases(project, machine) && give_charts(sink, &timeline, prefix) && give_results(sink, &timeline);
    struct arena arena = {0};
    ok = ok && (!wants_file(sink, path) || give_json(sink, path, timeline_json(&timeline, &arena), project->err));
    arena_free(&arena);
    return ok;
}

static bool give_changes(const struct site_sink *sink, struct project *project, json_t *entry, size_t room) {
    struct timeline *timelines = arena_alloc(project->arena, project->machine_count, sizeof *timelines);
    struct changes changes = {0};
    for (size_t i = 0; i < project->machine_count; i++) {
        timelines[i] = timeline_of(project, &project->machines[i]);
        if (!list_timeline(&timelines[i], project->arena, &changes)) return false;
    }
    changes_sort(&changes);
    struct change_groups groups = group_changes(project->arena, changes);
    json_object_set_new(entry, "commits", recent_commits_json(timelines, changes));
    json_object_set_new(entry, "branches", recent_branches_json(project));
    const char *path = json_get_text(entry, "path");
    return add_overview(entry, timelines, groups, room) &&
           (!wants_file(sink, path) || give_json(sink, path, groups_json(groups), project->err));
}

static bool give_project(const struct site_sink *sink, struct project *project, json_t *index, size_t room) {
    const char *path = file_in(project->arena, SITE_PROJECTS, STRINGS(project->arena, project->name));
    const char *machines = file_in(project->arena, SITE_MACHINES, STRINGS(project->arena, project->name));
    size_t timelines = json_array_size(json_object_get(index, "timelines"));
    for (struct machine *machine = project->machines; machine < project->machines + project->machine_count; machine++) {
        if (!give_timeline(sink, project, machine)) return false;
        if (machine->run_count)
            json_array_append_new(json_object_get(index, "timelines"), timeline_entry_json(project, machine));
    }
    if (json_array_size(json_object_get(index, "timelines")) == timelines) return true;
    if (wants_file(sink, machines) && !give_json(sink, machines, machines_json(project), project->err)) return false;
    if (!wants_file(sink, path) && !wants_file(sink, SITE_INDEX)) return true;
    json_t *entry = json_pack("{ssss?ss?ssss}", "name", project->name, "trunk", project->trunk, "repository",
                              project->repository, "path", path, "machines", machines);
    json_array_append_new(json_object_get(index, "projects"), entry);
    return give_changes(sink, project, entry, room);
}

static bool give_all(struct store *store, struct arena *lasting, const struct site_sink *sink, struct error *err) {
    struct strings names;
    json_t *index = json_own(lasting, json_pack("{s[]s[]}", "timelines", "projects"));
    if (sink->only) json_object_set_new(index, "served", json_true());
    bool ok = store_project_names(store, lasting, &names, NULL, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        struct arena arena = {0};
        struct project project;
        ok = project_load(&project, store, &arena, names.items[i], err) &&
             give_project(sink, &project, index, OVERVIEW_BYTES / names.count);
        arena_free(&arena);
    }
    return ok && (!wants_file(sink, SITE_INDEX) || give_json(sink, SITE_INDEX, json_incref(index), err));
}

bool site_data(struct store *store, const struct site_sink *sink, struct error *err) {
    if (!wants(sink, "data/")) return true;
    struct arena arena = {0};
    bool ok = changes_analyse(store, err) && store_begin_reading(store, err) &&
              store_end(store, give_all(store, &arena, sink, err), err);
    arena_free(&arena);
    return ok;
}
