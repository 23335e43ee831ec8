#include "results/waivers/waivers.h"

#include "base/file.h"
#include "base/git.h"
#include "base/toml.h"
#include "results/verdict/standing.h"
#include "results/verdict/verdict.h"
#include "results/verdict/wording.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_WAIVERS = 10000 };

struct waiver {
    const char *case_glob, *machine_glob, *metric_glob, *reason;
    double limit; /* as a fraction */
    unsigned line;
    const char *identity; /* all that it says, however it is laid out */
};

struct base_file {
    bool readable;
    struct map identities;
};

/* A key without a default is required. */
static bool read_text(struct arena *arena, const char **text, const struct toml_node *table, const char *key,
                      struct error *err) {
    const struct toml_node *node = toml_get(table, key);
    if (!node) return *text || toml_fail(err, table, "this waiver has no %s", key);
    if (!toml_expect(node, TOML_STRING, err)) return false;
    *text = text_trim(text_clean(arena, node->text));
    return **text || toml_fail(err, node, "%s is empty", key);
}

static bool read_limit(struct arena *arena, double *limit, const struct toml_node *table, struct error *err) {
    const char *text = NULL;
    char *end = NULL;
    if (read_text(arena, &text, table, "up_to", err)) {
        *limit = strtod(text, &end) / 100;
        if (text_equal(end + strspn(end, " "), "%") && *limit > 0 && isfinite(*limit)) return true;
        toml_set_error(err, toml_get(table, "up_to"), "up_to: \"%s\" is not a percentage above 0", text);
    }
    return fail_hint(err, "write the largest change that is intended, such as up_to = \"12%%\"");
}

static bool read_waiver(struct arena *arena, struct waiver *waiver, const struct toml_node *table, struct error *err) {
    *waiver = (struct waiver){.machine_glob = "*", .metric_glob = "*", .line = table->line};
    if (!toml_check_keys(table, STRINGS(arena, "case", "up_to", "reason", "machine", "metric"), err) ||
        !read_text(arena, &waiver->case_glob, table, "case", err) || !read_limit(arena, &waiver->limit, table, err) ||
        !read_text(arena, &waiver->reason, table, "reason", err) ||
        !read_text(arena, &waiver->machine_glob, table, "machine", err) ||
        !read_text(arena, &waiver->metric_glob, table, "metric", err))
        return false;
    const char *words = strings_join(arena, strings_split(arena, waiver->reason, " \t\n"), " ");
    waiver->identity = arena_printf(arena, "%s\r%s\r%s\r%g\r%s", waiver->case_glob, waiver->machine_glob,
                                    waiver->metric_glob, waiver->limit, words);
    return true;
}

/* *file stays NULL if there is none. */
static bool parse_file(struct arena *arena, const struct toml_node **file, const char *root, const char *commit,
                       struct error *err) {
    struct command_result result;
    const char *path = path_join(arena, root, WAIVER_FILE);
    if (!commit) return !file_exists(path) || toml_load(arena, file, path, err);
    if (!git_run(arena, &result, root, STRINGS(arena, "ls-tree", "--end-of-options", commit, WAIVER_FILE), err))
        return false;
    if (!result.output_length) return true;
    const char *name = arena_printf(arena, "%s:" WAIVER_FILE, commit);
    return git_run(arena, &result, root, STRINGS(arena, "cat-file", "blob", name), err) &&
           toml_parse(arena, file, result.output, result.output_length, name, err);
}

bool waivers_load(struct arena *arena, struct waivers *waivers, const char *root, const char *commit,
                  struct error *err) {
    const struct toml_node *file = NULL;
    *waivers = (struct waivers){.arena = arena, .root = root};
    if (root && !parse_file(arena, &file, root, commit, err)) return false;
    if (file && !toml_check_keys(file, STRINGS(arena, "waiver"), err)) return false;
    const struct toml_node *list = toml_get(file, "waiver");
    size_t count = toml_list_count(list);
    if (count > MOST_WAIVERS) return toml_fail(err, list, "more than %d waivers; delete the spent ones", MOST_WAIVERS);
    waivers->items = arena_alloc(arena, count, sizeof *waivers->items);
    for (size_t i = 0; i < count; i++)
        if (!read_waiver(arena, &waivers->items[i], toml_list_item(list, i), err)) return false;
    waivers->count = count;
    return true;
}

static const struct base_file *base_file(struct waivers *waivers, const char *commit) {
    struct base_file *file = map_get(&waivers->bases, commit);
    if (file) return file;
    struct waivers old;
    file = arena_alloc(waivers->arena, 1, sizeof *file);
    file->readable = waivers_load(waivers->arena, &old, waivers->root, commit, ERROR_IGNORED);
    for (size_t i = 0; i < old.count; i++) map_put(waivers->arena, &file->identities, old.items[i].identity, file);
    map_put(waivers->arena, &waivers->bases, commit, file);
    return file;
}

static bool fits(const char *glob, const char *name) {
    return text_equal(glob, name) || fnmatch(glob, name, 0) == 0;
}

static double size_of(const struct comparison *comparison, double cost) {
    return fabs(comparison_change(comparison, cost));
}

/* NULL if the waiver covers the comparison. */
static const char *objection(struct waivers *waivers, struct arena *arena, const struct waiver *waiver,
                             const struct case_result *result) {
    const struct comparison *comparison = result->comparison;
    /* An anchor may be far older than the change, and would lack waivers that were meant for something else. */
    const char *before = result->attribution.kind ? result->attribution.from : comparison->base_commit;
    const struct base_file *base = before ? base_file(waivers, before) : NULL;
    if (!base || !base->readable) return "may be spent: the base's " WAIVER_FILE " cannot be read in this clone";
    if (map_get(&base->identities, waiver->identity)) return "is spent: the base has it too";
    double ratio = comparison_is_masked(comparison) ? comparison->random_layouts.ratio : comparison->ratio;
    /* A count that grows by exactly the limit must not fail by a rounding. */
    if (size_of(comparison, ratio) <= waiver->limit + 1e-9) return NULL;
    return arena_printf(arena, "allows only %g%%", 100 * waiver->limit);
}

void waivers_apply(struct waivers *waivers, struct arena *arena, struct case_result *result, const char *machine) {
    const char *note = NULL;
    for (size_t i = 0; i < waivers->count && standing_is_slowdown(standing_of(result)); i++) {
        const struct waiver *waiver = &waivers->items[i];
        if (!fits(waiver->case_glob, result->id) || !fits(waiver->machine_glob, machine) ||
            !fits(waiver->metric_glob, comparison_metric(result->comparison)))
            continue;
        const char *why = objection(waivers, arena, waiver, result);
        if (!why) result->waiver = arena_strdup(arena, waiver->reason);
        note = why ? arena_printf(arena, "the waiver at " WAIVER_FILE ":%u %s", waiver->line, why)
                   : arena_printf(arena, "waived up to %g%%: %s", 100 * waiver->limit, waiver->reason);
    }
    if (note) strings_push(arena, &result->notes, note);
}

/* A TOML string that matches this name alone. JSON's escapes are all TOML's too. */
static const char *quote(struct arena *arena, const char *name) {
    struct text glob = {0};
    for (; *name; name++) text_printf(&glob, "%s%c", strchr("*?[\\", *name) ? "\\" : "", *name);
    return json_literal(arena, json_own(arena, json_text(text_finish(&glob, arena))));
}

const char *waiver_suggest(struct arena *arena, const struct case_result *result) {
    const struct comparison *comparison = result->comparison;
    const char *metric = comparison_metric(comparison);
    /* With room for the next measurement to come out a little worse. */
    double limit = fmax(size_of(comparison, fmax(comparison->high, comparison->ratio)),
                        1.1 * size_of(comparison, comparison->ratio));
    return arena_printf(arena, "[[waiver]]\ncase = %s\n%sup_to = \"%.0f%%\"\nreason = \"\"\n", quote(arena, result->id),
                        text_equal(metric, "time") ? "" : arena_printf(arena, "metric = %s\n", quote(arena, metric)),
                        ceil(100 * limit - 1e-6));
}
