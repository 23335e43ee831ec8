#include "results/changes/cause.h"

#include "results/store/tag.h"

#include <math.h>

enum { MOST_COUNTERS = 4 };
static const double LEAST_COUNTER_MOVE = 0.02;

struct inquiry {
    struct project *project;
    struct arena *arena;
    const struct entry *before, *after;
    const json_t *facts_before, *facts_after;
    json_t *causes;
};

bool is_same_code(const struct entry *before, const struct entry *after) {
    return before->result && after->result && before->result->code && before->result->code == after->result->code;
}

bool code_decides(const struct metric_def *metric) {
    return !text_equal(metric->name, "build_time") && !text_equal(metric->name, "compile_time");
}

static json_t *facts_of(struct project *project, struct arena *arena, const struct entry *entry) {
    return entry->result ? project_json(project, arena, entry->result->facts) : NULL;
}

static const char *shown(struct arena *arena, const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : canonical_json(arena, value);
}

/* A tool is told by its version: its path may differ from one checkout to the next. */
static const json_t *gist_of(const json_t *value) {
    return json_is_object(value) ? json_object_get(value, "version") : value;
}

/* Of the members that both have, in order of name. */
static struct strings differing_names(struct arena *arena, const json_t *before, const json_t *after) {
    struct strings names = {0};
    json_t *object = (json_t *)before;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *old = gist_of(json_object_iter_value(at));
        const json_t *new = gist_of(json_object_get(after, json_object_iter_key(at)));
        if (old && new &&tag_of_json(old) != tag_of_json(new)) strings_push(arena, &names, json_object_iter_key(at));
    }
    strings_sort(names);
    return names;
}

static const char *describe_differences(struct arena *arena, const json_t *before, const json_t *after) {
    struct strings names = differing_names(arena, before, after);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = arena_printf(arena, "%s %s -> %s", names.items[i],
                                      shown(arena, gist_of(json_object_get(before, names.items[i]))),
                                      shown(arena, gist_of(json_object_get(after, names.items[i]))));
    return names.count ? strings_join(arena, names, ", ") : NULL;
}

static const json_t *setting_of(struct project *project, struct arena *arena, const struct entry *entry) {
    return setting_json(arena, project_json(project, arena, entry->run->environment),
                        placement_read(arena, json_object_get(facts_of(project, arena, entry), "placement")));
}

const char *machine_difference(struct project *project, struct arena *arena, const struct entry *before,
                               const struct entry *after) {
    bool placed_alike = !before->result || !after->result || before->result->placement == after->result->placement;
    if (placed_alike && before->run->environment == after->run->environment) return NULL;
    return describe_differences(arena, setting_of(project, arena, before), setting_of(project, arena, after));
}

bool machine_differs(struct project *project, const struct entry *before, const struct entry *after) {
    struct arena arena = {0};
    bool differs = machine_difference(project, &arena, before, after) != NULL;
    arena_free(&arena);
    return differs;
}

bool workload_differs(struct project *project, const struct entry *before, const struct entry *after) {
    if (!before->result || !after->result || before->result->facts == after->result->facts) return false;
    struct arena arena = {0};
    const char *old = json_get_text(facts_of(project, &arena, before), "workload"),
               *new = json_get_text(facts_of(project, &arena, after), "workload");
    bool differs = comparability_of((struct workload){.hash = old}, (struct workload){.hash = new}) != COMPARABLE;
    arena_free(&arena);
    return differs;
}

static void add_cause(const struct inquiry *inquiry, const char *kind, const char *heading, const char *details) {
    const char *text = details && *details ? arena_printf(inquiry->arena, "%s: %s", heading, details) : heading;
    json_array_append_new(inquiry->causes, json_pack("{ssso}", "kind", kind, "text", json_text(text)));
}

static double code_size_of(const struct project *project, const struct entry *entry) {
    for (uint32_t i = 0; i < entry->result->point_count; i++) {
        const struct packed_point *point = &packed_points(entry->result)[i];
        if (text_equal(project->metrics[point->metric].name, "code_size")) return point->value;
    }
    return NAN;
}

static double number_in(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void note_amount(struct arena *arena, struct strings *details, const char *what, double before, double after) {
    if (islessgreater(before, after))
        strings_push(arena, details, arena_printf(arena, "%s %.0f -> %.0f", what, before, after));
}

static void explain_code(const struct inquiry *inquiry) {
    struct arena *arena = inquiry->arena;
    const json_t *old = json_object_get(inquiry->facts_before, "artifact"),
                 *new = json_object_get(inquiry->facts_after, "artifact");
    struct strings details = {0}, libraries = differing_names(arena, json_object_get(old, "libraries"),
                                                              json_object_get(new, "libraries"));
    const char *listing = json_get_text(old, "instructions"), *new_listing = json_get_text(new, "instructions");
    bool same_env = tag_of(json_get_text(old, "env")) == tag_of(json_get_text(new, "env"));
    if (!libraries.count && same_env && listing && new_listing && text_equal(listing, new_listing)) {
        add_cause(inquiry, "code-moved", "code moved", "the same instructions at other addresses");
        return;
    }
    double vectors = number_in(old, "vector_instructions"), new_vectors = number_in(new, "vector_instructions");
    note_amount(arena, &details, new_vectors < vectors ? "vector instructions lost" : "vector instructions gained",
                vectors, new_vectors);
    note_amount(arena, &details, "instructions", number_in(old, "instruction_count"),
                number_in(new, "instruction_count"));
    note_amount(arena, &details, "bytes", code_size_of(inquiry->project, inquiry->before),
                code_size_of(inquiry->project, inquiry->after));
    for (size_t i = 0; i < libraries.count; i++)
        strings_push(arena, &details, arena_printf(arena, "library %s", libraries.items[i]));
    if (!same_env) strings_push(arena, &details, "its env");
    add_cause(inquiry, "code-changed", "code changed", strings_join(arena, details, ", "));
}

/* A counter has moved if its samples on the two sides do not overlap. */
static void explain_counters(const struct inquiry *inquiry, uint32_t changed) {
    const struct packed_result *result = inquiry->after->result;
    struct strings moved = {0};
    for (uint32_t i = 0; i < result->point_count && moved.count < MOST_COUNTERS; i++) {
        const struct packed_point *new = &packed_points(result)[i],
                                  *old = packed_find(inquiry->before->result, new->metric);
        if (!new->is_counter || new->metric == changed || !old || (new->low <= old->high && old->low <= new->high) ||
            fabs(new->value - old->value) <= LEAST_COUNTER_MOVE * fabs(old->value))
            continue;
        strings_push(inquiry->arena, &moved,
                     arena_printf(inquiry->arena, "%s %.4g -> %.4g", inquiry->project->metrics[new->metric].name,
                                  old->value, new->value));
    }
    if (moved.count) add_cause(inquiry, "counters", "counters moved", strings_join(inquiry->arena, moved, ", "));
}

/* True if a tool changed that is not itself under test. One that is has a new version at every commit. */
static bool explain_toolchain(const struct inquiry *inquiry, const struct entry *earlier) {
    struct arena *arena = inquiry->arena;
    const json_t *old = json_object_get(inquiry->facts_before, "toolchain"),
                 *new = json_object_get(inquiry->facts_after, "toolchain");
    struct strings changed = differing_names(arena, old, new);
    if (!changed.count) return false;
    add_cause(inquiry, "toolchain", "toolchain changed", describe_differences(arena, old, new));
    const json_t *older = earlier ? json_object_get(facts_of(inquiry->project, arena, earlier), "toolchain") : NULL;
    struct strings restless = differing_names(arena, older, old);
    for (size_t i = 0; i < changed.count; i++)
        if (!strings_contain(restless, changed.items[i])) return true;
    return false;
}

void explain(const struct window *window, struct finding *finding, const struct entry *before,
             const struct entry *after) {
    struct project *project = window->project;
    struct arena *arena = window->scratch;
    struct inquiry inquiry = {project,
                              arena,
                              before,
                              after,
                              facts_of(project, arena, before),
                              facts_of(project, arena, after),
                              json_own(arena, json_array())};
    /* Both sides of a pair run on one machine, whatever became of it. */
    bool may_be_machine = finding->kind == CHANGE_MACHINE || finding->kind == CHANGE_FAILURE;
    const char *machine = may_be_machine ? machine_difference(project, arena, before, after) : NULL;
    bool has_code = before->result && before->result->code && after->result->code;
    bool edited = workload_differs(project, before, after);
    bool same_code = !edited && is_same_code(before, after) && code_decides(&project->metrics[finding->metric]);
    if (machine) add_cause(&inquiry, "machine", "machine changed", machine);
    if (edited) add_cause(&inquiry, "workload", WORKLOAD_EDITED, NULL);
    if (same_code)
        add_cause(&inquiry, "same-code", "same code", NULL);
    else if (finding->kind == CHANGE_MACHINE && !machine)
        add_cause(&inquiry, "machine", "machine changed", "the earlier build, timed beside this one, shifted alike");
    if (has_code && !is_same_code(before, after)) explain_code(&inquiry);
    bool by_toolchain = explain_toolchain(&inquiry, before > window->entries ? before - 1 : NULL);
    if (before->result) explain_counters(&inquiry, finding->metric);
    finding->excused = machine || same_code || by_toolchain;
    finding->causes = canonical_json(window->arena, inquiry.causes);
}
