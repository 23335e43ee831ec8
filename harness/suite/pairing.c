/* threshold, gate and baseline: the keys about paired comparison. */
#include "base/map.h"
#include "base/suggest.h"
#include "harness/suite/scope.h"

#include <stdlib.h>

bool threshold_parse(double *fraction, const char *text, struct error *err) {
    char *end = NULL;
    *fraction = strtod(text, &end) / 100;
    end += strspn(end, " ");
    if (*end == '%' && !end[1 + strspn(end + 1, " ")] && *fraction > 0 && *fraction < 1) return true;
    error_set(err, ERR_INPUT, "\"%s\" is not a percentage above 0 and below 100", text);
    return fail_hint(err, "write it with its sign, such as 0.5%%");
}

bool read_threshold(const struct scope *scope, double *threshold, struct error *err) {
    const struct toml_node *node = scope_get(scope, "threshold");
    if (!node) return true;
    if (!toml_expect(node, TOML_STRING, err)) return fail_hint(err, "write a percentage, such as \"2%%\"");
    return threshold_parse(threshold, node->text, err) || toml_fail_here(err, node);
}

bool read_gate(const struct scope *scope, double limits[GATED_COUNT], struct error *err) {
    const struct toml_node *table = scope_get(scope, "gate");
    struct strings names = {0};
    if (!table) return true;
    if (!toml_expect(table, TOML_TABLE, err))
        return fail_hint(err, "write a limit for each metric, such as gate = { kernel_size = \"5%%\" }");
    for (enum gated_metric i = 0; i < GATED_COUNT; i++) strings_push(scope->arena, &names, gated_metric_name(i));
    if (!toml_check_keys(table, names, err))
        return toml_get(table, "time") && fail_hint(err, "the time is always gated; its limit is the key threshold");
    for (enum gated_metric i = 0; i < GATED_COUNT; i++) {
        const struct toml_node *node = toml_get(table, names.items[i]);
        if (!node || (node->type == TOML_STRING && limit_parse(&limits[i], node->text))) continue;
        toml_set_error(err, node, "gate: the limit of %s is no percentage from 0%% or factor from 1x", node->key);
        return fail_hint(err, "write it in quotes and with its sign, such as \"20%%\" or \"10x\"");
    }
    return true;
}

/* The case's values for the parameters that the baseline kernel has. */
static const char *shape_of(struct arena *arena, const struct bench_case *bench, const struct bench_case *model,
                            const char *threads) {
    struct strings values = {0};
    for (size_t i = 0; i < model->param_count; i++) {
        const struct param *param =
            point_find((struct point){bench->params, bench->param_count}, model->params[i].name);
        if (!param && model->params[i].is_default) param = &model->params[i];
        strings_push(arena, &values,
                     threads && text_equal(model->params[i].name, "threads") ? threads
                     : param                                                 ? param->text
                                                                             : "\t");
    }
    return strings_join(arena, values, "\n");
}

static size_t count_defaults(const struct bench_case *bench) {
    size_t count = 0;
    for (size_t i = 0; i < bench->param_count; i++) count += bench->params[i].is_default;
    return count;
}

/* The kernel's case that is most at its defaults: those stand in for parameters that another kernel lacks. */
static const struct bench_case *find_model(struct arena *arena, struct strings *kernels, const struct suite *suite,
                                           const char *name) {
    const struct bench_case *model = NULL;
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        if (bench == suite->cases || bench->kernel != bench[-1].kernel) strings_push(arena, kernels, bench->kernel);
        if (text_equal(bench->kernel, name) && (!model || count_defaults(bench) > count_defaults(model))) model = bench;
    }
    return model;
}

/* The cases of one baseline kernel. */
struct shapes {
    const struct bench_case *model;
    struct map by_shape;
};

static bool index_shapes(struct arena *arena, struct shapes *shapes, const struct suite *suite,
                         const struct toml_node *node, struct error *err) {
    struct strings kernels = {0};
    shapes->model = find_model(arena, &kernels, suite, node->text);
    if (!shapes->model) {
        toml_set_error(err, node, "no kernel is named \"%s\"", node->text);
        return suggest_hint(err, node->text, kernels);
    }
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
        if (text_equal(bench->kernel, node->text))
            map_put(arena, &shapes->by_shape, shape_of(arena, bench, shapes->model, NULL), bench);
    return true;
}

static bool awaits_discovery(const struct suite *suite, const char *kernel) {
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
        if (bench->is_pattern && case_may_have_kernel(bench, kernel)) return true;
    return false;
}

/* `by_name` keeps the shapes of each baseline kernel. */
static bool link_to_kernel(struct arena *arena, struct bench_case *bench, struct map *by_name, struct error *err) {
    const char *name = NULL;
    if (!read_plain(&name, bench->baseline_key, err))
        return fail_hint(err, "name a kernel, or give a table of parameters such as { tile = 1 }");
    if (text_equal(bench->kernel, name)) return true;
    struct shapes *shapes = map_obtain(arena, by_name, name, sizeof *shapes);
    if (!shapes->model && !index_shapes(arena, shapes, bench->suite, bench->baseline_key, err)) {
        bench->no_baseline = arena_printf(arena, "%s is among kernels that could not be listed", name);
        return awaits_discovery(bench->suite, name);
    }
    bench->baseline = map_get(&shapes->by_shape, shape_of(arena, bench, shapes->model, NULL));
    if (!bench->baseline) bench->baseline = map_get(&shapes->by_shape, shape_of(arena, bench, shapes->model, "1"));
    if (!bench->baseline)
        bench->no_baseline =
            arena_printf(arena, "%s has no case at these parameters; it has, for example, %s", name, shapes->model->id);
    return true;
}

/* What the cases of a suite need to find a point of their own kernel. */
struct point_index {
    struct map by_id;
    struct strings names;  /* of all parameters */
    bool has_undiscovered; /* so there may be more of those */
};

static void index_points(struct arena *arena, struct point_index *index, const struct suite *suite) {
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        map_put(arena, &index->by_id, bench->id, bench);
        index->has_undiscovered |= bench->function.undiscovered;
    }
    suite_add_param_names(arena, &index->names, suite);
}

/* Leaves `values` empty where the suite's baseline is about parameters that only other kernels have. */
static bool read_baseline_point(const struct scope *scope, struct point *values, const struct point_index *index,
                                struct error *err) {
    const struct toml_node *table = scope_get(scope, "baseline");
    struct point defaults;
    if (!table->count) return toml_fail(err, table, "baseline names no parameter");
    if (!read_point(scope, values, table, err) || !read_defaults(scope, &defaults, err)) return false;
    point_mark_defaults(*values, defaults);
    for (size_t i = 0; i < values->count; i++) {
        const char *name = values->params[i].name;
        if (point_find(scope->point, name)) continue;
        bool is_known = index->has_undiscovered || strings_contain(index->names, name);
        if (is_known && (scope->found || !toml_get(scope->kernel, "baseline"))) {
            values->count = 0;
            return true;
        }
        struct strings own = {0};
        for (size_t j = 0; j < scope->point.count; j++) strings_push(scope->arena, &own, scope->point.params[j].name);
        toml_set_error(err, table, "baseline: %s has no parameter \"%s\"", point_id(scope, scope->point), name);
        return suggest_hint(err, name, own);
    }
    return true;
}

/* The point need not be in the sweep, as under --param, unless only a build can name the kernel's cases. */
static bool link_to_point(struct arena *arena, struct bench_case *bench, struct point_index *index, struct error *err) {
    struct point values;
    if (bench->function.undiscovered) return true;
    if (!index->by_id.count) index_points(arena, index, bench->suite);
    if (!read_baseline_point(bench->scope, &values, index, err)) return false;
    const char *id = point_id(bench->scope, point_move(arena, bench->scope->point, values));
    if (text_equal(id, bench->id)) return true;
    bench->baseline = map_get(&index->by_id, id);
    if (bench->baseline) return true;
    if (bench->scope->found) {
        bench->no_baseline = arena_printf(arena, "there is no case %s", id);
        return true;
    }
    struct bench_case *moved = arena_alloc(arena, 1, sizeof *moved);
    if (!suite_move_case(arena, moved, bench, values.params, values.count, err))
        return fail_context(err, "the baseline %s", id);
    map_put(arena, &index->by_id, id, moved);
    bench->baseline = moved;
    return true;
}

bool link_baselines(struct arena *arena, struct suite *suite, struct error *err) {
    struct map by_name = {0};
    struct point_index index = {0};
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        bench->baseline = NULL;
        bench->no_baseline = NULL;
        if (!bench->baseline_key) continue;
        if (!(bench->baseline_key->type == TOML_TABLE ? link_to_point(arena, bench, &index, err)
                                                      : link_to_kernel(arena, bench, &by_name, err)))
            return false;
    }
    return true;
}
