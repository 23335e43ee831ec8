/* threshold and baseline: the keys about paired comparison. */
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

bool link_baselines(struct arena *arena, struct suite *suite, struct error *err) {
    struct map by_name = {0};
    for (struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
        const char *name = NULL;
        if (!read_plain(&name, bench->baseline_key, err)) return false;
        if (!name || text_equal(bench->kernel, name)) continue;
        struct shapes *shapes = map_obtain(arena, &by_name, name, sizeof *shapes);
        if (!shapes->model && !index_shapes(arena, shapes, suite, bench->baseline_key, err)) return false;
        bench->baseline = map_get(&shapes->by_shape, shape_of(arena, bench, shapes->model, NULL));
        if (!bench->baseline) bench->baseline = map_get(&shapes->by_shape, shape_of(arena, bench, shapes->model, "1"));
        bench->no_baseline = bench->baseline
                                 ? NULL
                                 : arena_printf(arena, "%s has no case at these parameters; it has, for example, %s",
                                                name, shapes->model->id);
    }
    return true;
}
