/* params, cases and defaults: the points at which a kernel is measured. */
#include "base/suggest.h"
#include "harness/suite/scope.h"
#include "results/runfile/run.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_THREADS = 4096 };

/* Whole numbers in full, others in the fewest digits that read back the same, so that 1e3 and 1000 are one case. */
static const char *number_text(struct arena *arena, long double number) {
    if (number == floorl(number) && fabsl(number) < 1e19L) return arena_printf(arena, "%.0Lf", number + 0.0L);
    for (int digits = 1;; digits++) {
        const char *text = arena_printf(arena, "%.*g", digits, (double)number);
        if (strtod(text, NULL) == (double)number) return text;
    }
}

static bool check_name(const struct scope *scope, const struct toml_node *node, struct error *err) {
    if (!*node->key || identifier_length(node->key) != strlen(node->key))
        return toml_fail(err, node, "parameter \"%s\": a name has only letters, digits and _", node->key);
    if (strings_contain(STRINGS(scope->arena, "repo", "commit", "suite", "out", "kernel"), node->key))
        return toml_fail(err, node, "a parameter cannot be named \"%s\", since {%s} is built in", node->key, node->key);
    return true;
}

bool param_check_built_in(struct arena *arena, struct param *param, struct error *err) {
    bool threads = text_equal(param->name, "threads");
    if (threads && param->is_number) {
        if (param->number >= 1 && param->number <= MOST_THREADS && param->number == floorl(param->number)) return true;
        return fail(err, ERR_INPUT, "%s is not a whole number from 1 to %d", param->text, MOST_THREADS);
    }
    if (!threads && !text_equal(param->name, "cache")) return true;
    if (param->is_list) return fail(err, ERR_INPUT, "a value cannot be a list");
    struct strings choices = threads ? STRINGS(arena, "all") : STRINGS(arena, "warm", "cold");
    const char *word = text_trim(arena_strdup(arena, param->text));
    for (size_t i = 0; i < choices.count; i++) {
        if (strcasecmp(word, choices.items[i]) != 0) continue;
        param->text = choices.items[i];
        return true;
    }
    error_set(err, ERR_INPUT, "unknown value \"%s\"", param->text);
    return threads ? fail_hint(err, "write a number without quotes, or \"all\"") : suggest_hint(err, word, choices);
}

static bool read_list(const struct scope *scope, struct param *param, const struct toml_node *node, struct error *err) {
    struct strings words = {0};
    for (size_t i = 0; i < node->count; i++) {
        const struct toml_node *item = &node->items[i];
        const char *word = NULL;
        if (item->type != TOML_STRING) {
            toml_set_error(err, item, "a list that is one value of parameter %s may hold only strings", node->key);
            return fail_hint(err, "several values belong in params, as in params = { n = [1, 2] }");
        }
        if (!read_plain(&word, item, err)) return false;
        strings_push(scope->arena, &words, word);
    }
    *param = param_of_list(scope->arena, node->key, words);
    return true;
}

static bool read_param(const struct scope *scope, struct param *param, const struct toml_node *node,
                       struct error *err) {
    *param = (struct param){.name = node->key, .is_number = node->type == TOML_NUMBER};
    if (param->is_number) {
        if (!read_number(scope, &param->number, node, err)) return false;
        param->text = number_text(scope->arena, param->number);
    } else if (node->type == TOML_ARRAY) {
        if (!read_list(scope, param, node, err)) return false;
    } else if (node->type != TOML_STRING) {
        return toml_fail(err, node, "a value of parameter %s must be a number or a string, or a list of strings",
                         node->key);
    } else if (!*node->text) {
        param->text = "";
    } else if (!read_plain(&param->text, node, err)) {
        return false;
    }
    return param_check_built_in(scope->arena, param, err) || toml_fail_here(err, node);
}

struct axis {
    struct param *values;
    size_t count;
};

/* The members of `params` (each a list), or of `defaults` or one of `cases` (each one value). */
struct axes {
    struct axis items[MOST_PARAMS];
    size_t count;
};

enum reading { ONE_VALUE, FIRST_VALUE, ALL_VALUES };

static bool read_axes(const struct scope *scope, struct axes *axes, const struct toml_node *table, enum reading reading,
                      struct error *err) {
    axes->count = 0;
    if (!table) return true;
    if (!toml_expect(table, TOML_TABLE, err)) return false;
    if (table->count > MOST_PARAMS) return toml_fail(err, table, "more than %d parameters", MOST_PARAMS);
    for (size_t i = 0; i < table->count; i++) {
        const struct toml_node *node = &table->items[i];
        struct axis *axis = &axes->items[axes->count++];
        axis->count = reading == ALL_VALUES ? toml_list_count(node) : 1;
        axis->values = arena_alloc(scope->arena, axis->count, sizeof *axis->values);
        if (!check_name(scope, node, err)) return false;
        if (reading != ONE_VALUE && !toml_list_count(node))
            return toml_fail(err, node, "parameter %s has no values", node->key);
        for (size_t j = 0; j < axis->count; j++)
            if (!read_param(scope, &axis->values[j], reading == ONE_VALUE ? node : toml_list_item(node, j), err))
                return false;
    }
    return true;
}

bool read_point(const struct scope *scope, struct point *point, const struct toml_node *table, struct error *err) {
    struct axes axes;
    *point = (struct point){0};
    if (!read_axes(scope, &axes, table, ONE_VALUE, err)) return false;
    for (size_t i = 0; i < axes.count; i++)
        *ARENA_PUSH(scope->arena, point->params, point->count) = axes.items[i].values[0];
    return true;
}

bool read_defaults(const struct scope *scope, struct point *defaults, struct error *err) {
    static const struct param built_in[] = {{"threads", "1", 1, .is_number = true}, {"cache", .text = "warm"}};
    if (!read_point(scope, defaults, scope_get(scope, "defaults"), err)) return false;
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
        if (!point_find(*defaults, built_in[i].name))
            *ARENA_PUSH(scope->arena, defaults->params, defaults->count) = built_in[i];
    return true;
}

void point_mark_defaults(struct point point, struct point defaults) {
    for (size_t i = 0; i < point.count; i++) {
        const struct param *fallback = point_find(defaults, point.params[i].name);
        point.params[i].is_default = fallback && text_equal(point.params[i].text, fallback->text);
    }
}

static int compare_params(const void *a, const void *b) {
    return strcmp(((const struct param *)a)->name, ((const struct param *)b)->name);
}

/* The combination of that index, the last parameter changing fastest. */
static struct point make_point(const struct scope *scope, struct point chosen, const struct axes *swept,
                               struct point defaults, size_t index) {
    size_t room = chosen.count + swept->count + defaults.count;
    struct point point = {arena_alloc(scope->arena, room, sizeof *point.params), 0};
    for (size_t i = 0; i < chosen.count; i++) point.params[point.count++] = chosen.params[i];
    for (size_t i = swept->count; i-- > 0; index /= swept->items[i].count)
        point.params[point.count++] = swept->items[i].values[index % swept->items[i].count];
    for (size_t i = 0; i < defaults.count; i++)
        if (!point_find(point, defaults.params[i].name)) point.params[point.count++] = defaults.params[i];
    point_mark_defaults(point, defaults);
    qsort(point.params, point.count, sizeof *point.params, compare_params);
    return point;
}

static bool read_chosen(const struct scope *scope, struct point *chosen, const struct toml_node *table,
                        struct error *err) {
    if (!read_point(scope, chosen, table, err)) return false;
    for (size_t i = 0; table && i < table->count; i++)
        if (toml_get(scope_get(scope, "params"), table->items[i].key))
            return toml_fail(err, table, "parameter %s is in both cases and params", table->items[i].key);
    return true;
}

bool read_points(const struct scope *scope, struct points *points, size_t room, struct error *err) {
    const struct toml_node *cases = scope_get(scope, "cases");
    struct axes swept;
    struct point defaults, chosen;
    if (!read_axes(scope, &swept, scope_get(scope, "params"), ALL_VALUES, err) || !read_defaults(scope, &defaults, err))
        return false;
    size_t listed = toml_list_count(cases), rows = listed ? listed : 1, combinations = 1;
    for (size_t i = 0; i < swept.count && combinations <= room; i++) combinations *= swept.items[i].count;
    if (combinations > room / rows)
        return toml_fail(err, scope->kernel, "the suite has more than %d cases", MOST_CASES);

    points->count = rows * combinations;
    points->items = arena_alloc(scope->arena, points->count, sizeof *points->items);
    for (size_t row = 0; row < rows; row++) {
        if (!read_chosen(scope, &chosen, listed ? toml_list_item(cases, row) : NULL, err)) return false;
        for (size_t i = 0; i < combinations; i++)
            points->items[row * combinations + i] = make_point(scope, chosen, &swept, defaults, i);
    }
    return true;
}

bool read_first_point(const struct scope *scope, struct point *point, struct error *err) {
    const struct toml_node *cases = scope_get(scope, "cases");
    struct axes swept;
    struct point defaults, chosen;
    if (!read_axes(scope, &swept, scope_get(scope, "params"), FIRST_VALUE, err) ||
        !read_defaults(scope, &defaults, err) ||
        !read_chosen(scope, &chosen, toml_list_count(cases) ? toml_list_item(cases, 0) : NULL, err))
        return false;
    *point = make_point(scope, chosen, &swept, defaults, 0);
    return true;
}

struct param param_of_number(struct arena *arena, const char *name, long double number) {
    return (struct param){name, number_text(arena, number), number, .is_number = true};
}

/* A space within a word is escaped as --param wants it, so that two lists never have one text. */
struct param param_of_list(struct arena *arena, const char *name, struct strings words) {
    struct strings escaped = {0};
    for (size_t i = 0; i < words.count; i++)
        strings_push(arena, &escaped,
                     text_replace(arena, text_replace(arena, words.items[i], "\\", "\\\\"), " ", "\\ "));
    return (struct param){name, strings_join(arena, escaped, " "), .is_list = true, .words = words};
}

struct point point_move(struct arena *arena, struct point point, struct point values) {
    struct point moved = {arena_alloc(arena, point.count, sizeof *point.params), point.count};
    for (size_t i = 0; i < point.count; i++) {
        const struct param *value = point_find(values, point.params[i].name);
        moved.params[i] = value && !text_equal(value->text, point.params[i].text) ? *value : point.params[i];
    }
    return moved;
}

const char *point_id(const struct scope *scope, struct point point) {
    struct text id = {0};
    case_id_append(&id, scope->suite->name);
    text_append(&id, "/", 1);
    case_id_append(&id, scope->kernel_name);
    for (const struct param *param = point.params; param < point.params + point.count; param++) {
        if (param->is_default) continue;
        text_printf(&id, "/%s=", param->name);
        case_id_append(&id, param->text);
    }
    return text_finish(&id, scope->arena);
}

struct point point_extend(struct arena *arena, struct point point, const struct found *found) {
    struct point extended = {arena_alloc(arena, point.count + found->param_count, sizeof *point.params), point.count};
    memcpy(extended.params, point.params, point.count * sizeof *point.params);
    for (size_t i = 0; i < found->param_count; i++) {
        struct param *given = (struct param *)point_find(extended, found->params[i].name);
        if (!given) extended.params[extended.count++] = found->params[i];
        if (given && given->is_default && !text_equal(given->text, found->params[i].text)) *given = found->params[i];
    }
    qsort(extended.params, extended.count, sizeof *extended.params, compare_params);
    return extended;
}
