/* Which functions of its package a kernel stands for, and the parameters that tell their cases apart.
 * A symbol's hash changes with the target, so ids are made of what lasts: base name and parameters. */
#include "base/suggest.h"
#include "harness/build/bundle.h"
#include "harness/kinds/hat/hat.h"
#include "targets/environment.h"

#include <fnmatch.h>
#include <stdlib.h>

/* As in hatlib's benchmark. */
enum { DEFAULT_SIZE = 128 };

static bool open_package(const struct builder *builder, struct hat_package *package, struct error *err) {
    const struct hat_kernel *kernel = builder->function->details;
    const char *path = builder_path(builder, kernel->path), *kept = kernel->path;
    bool is_kept = bundle_keep_file(builder, &kept, err);
    if (!is_kept && err->kind != ERR_FAILED) return false;
    if (is_kept && file_exists(kept)) return hat_load(builder->arena, package, kept, path, err);
    /* With `prepare` it may be missing because that failed, which then is the cause. */
    if (!origin_prepare(builder->origin, err) || file_exists(path)) return false;
    if (!builder->function->generate.count) return fail(err, ERR_FAILED, "there is no package %s", path);
    return fail(err, ERR_FAILED, "the generator succeeded, but did not write %s", path_name(path));
}

static const char *pattern_of(const struct function *function, const struct hat_package *package) {
    for (size_t i = 0; i < package->function_count; i++)
        if (hat_is_named(&package->functions[i], function->symbol)) return function->symbol;
    return function->symbol_is_default ? "*" : function->symbol;
}

static void add_param(struct arena *arena, struct found *found, struct param param) {
    if (!point_find((struct point){found->params, found->param_count}, param.name))
        *ARENA_PUSH(arena, found->params, found->param_count) = param;
}

/* An integer is taken for a size, and so is shown in the id. */
static struct param default_scalar(struct arena *arena, const struct hat_arg *scalar) {
    const struct dtype *type = scalar->arg.type;
    bool is_size = dtype_is_integer(type) && type->size > 1;
    struct param param = param_of_number(arena, scalar->arg.name, is_size ? DEFAULT_SIZE : 1);
    param.is_default = !is_size;
    return param;
}

static struct found describe(struct arena *arena, const struct hat_kernel *kernel, struct hat_choice choice,
                             bool names_function) {
    const struct hat_function *function = choice.function;
    struct found found = {.details = memcpy(arena_alloc(arena, 1, sizeof choice), &choice, sizeof choice)};
    if (names_function) add_param(arena, &found, (struct param){"function", .text = function->base_name});
    for (size_t i = 0; i < function->param_count; i++) add_param(arena, &found, function->params[i]);
    for (const struct hat_arg *arg = function->args; arg < function->args + function->arg_count; arg++)
        if (!function->unsupported && arg->arg.role == ROLE_SCALAR && !point_find(kernel->point, arg->arg.name))
            add_param(arena, &found, default_scalar(arena, arg));
    return found;
}

/* A parameter that the suite gives too picks the functions that have its value. */
static bool agrees(const struct found *found, struct point point) {
    for (size_t i = 0; i < found->param_count; i++) {
        const struct param *given = point_find(point, found->params[i].name);
        if (given && !given->is_default && !text_equal(given->text, found->params[i].text)) return false;
    }
    return true;
}

static const char *key_of(struct arena *arena, const struct found *found) {
    struct strings words = {0};
    for (size_t i = 0; i < found->param_count; i++)
        strings_printf(arena, &words, "%s=%s", found->params[i].name, found->params[i].text);
    strings_sort(words);
    return strings_join(arena, words, "\n");
}

/* The package's own order is that of the hashes. */
static int by_name_and_params(const void *a, const void *b) {
    const struct found *x = a, *y = b;
    int order = 0;
    for (size_t i = 0; !order && i < x->param_count && i < y->param_count; i++)
        order = strverscmp(x->params[i].text, y->params[i].text);
    return order ? order : (int)x->param_count - (int)y->param_count;
}

/* Gives those that would share an id one more parameter: their signature, or as a last resort their symbol. */
static void tell_apart(struct arena *arena, struct found *found, size_t count, bool by_symbol) {
    struct map last = {0};
    bool *shares = arena_alloc(arena, count, sizeof *shares);
    for (size_t i = 0; i < count; i++) {
        const char *key = key_of(arena, &found[i]);
        bool *other = map_get(&last, key);
        if (other) shares[i] = *other = true;
        map_put(arena, &last, key, &shares[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct hat_function *function = ((const struct hat_choice *)found[i].details)->function;
        if (shares[i] && by_symbol) found[i].params[found[i].param_count - 1].text = function->symbol;
        if (shares[i] && !by_symbol)
            add_param(arena, &found[i], (struct param){"signature", .text = function->signature});
    }
}

static bool fail_no_function(struct arena *arena, const struct hat_package *package, const char *pattern, bool matched,
                             struct error *err) {
    if (matched) return fail(err, ERR_FAILED, "no function \"%s\" of the package has this case's parameters", pattern);
    struct strings names = {0};
    for (size_t i = 0; i < package->function_count; i++) {
        const char *name = package->functions[i].base_name;
        if (!i || !text_equal(name, package->functions[i - 1].base_name)) strings_push(arena, &names, name);
    }
    error_set(err, ERR_FAILED, "the package has no function \"%s\"", pattern);
    return suggest_hint(err, pattern, names);
}

/* A suite's `override` reaches all its kernels, so a name need only be known to some function of the package. */
static bool check_override(struct arena *arena, const struct toml_node *override, const struct hat_package *package,
                           struct error *err) {
    struct strings names = {0};
    struct map seen = {0};
    for (size_t i = 0; override && i < package->function_count; i++) {
        for (size_t j = 0; j < package->functions[i].arg_count; j++) {
            const char *name = package->functions[i].args[j].arg.name;
            if (map_add(arena, &seen, name)) strings_push(arena, &names, name);
        }
    }
    return !override || toml_check_keys(override, names, err);
}

static void mark_problems(struct arena *arena, const struct hat_package *package, struct found *found, size_t count) {
    struct environment cpu = environment_read_cpu(arena);
    struct error *foreign = arena_alloc(arena, 1, sizeof *foreign);
    if (hat_check_target(arena, package, cpu.architecture, cpu.cpu_features, foreign)) foreign = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *unsupported = ((const struct hat_choice *)found[i].details)->function->unsupported;
        struct error *problem = foreign || !unsupported ? foreign : arena_alloc(arena, 1, sizeof *problem);
        if (problem != foreign) error_set(problem, ERR_SKIPPED, "%s", unsupported);
        found[i].problem = problem;
    }
}

bool hat_discover(const struct builder *builder, const struct scope *scope, struct found **found, size_t *count,
                  struct error *err) {
    (void)scope;
    struct arena *arena = builder->arena;
    const struct hat_kernel *kernel = builder->function->details;
    struct hat_package *package = arena_alloc(arena, 1, sizeof *package);
    if (!open_package(builder, package, err) || !check_override(arena, kernel->override, package, err)) return false;
    const char *pattern = pattern_of(builder->function, package);
    bool is_glob = strpbrk(pattern, "*?["), matched = false;
    for (size_t i = 0; i < package->function_count; i++) {
        const struct hat_function *function = &package->functions[i];
        if (is_glob ? fnmatch(pattern, function->base_name, 0) != 0 : !hat_is_named(function, pattern)) continue;
        matched = true;
        struct found one = describe(arena, kernel, (struct hat_choice){package, function}, is_glob);
        if (agrees(&one, kernel->point)) *ARENA_PUSH(arena, *found, *count) = one;
    }
    if (!*count) return fail_no_function(arena, package, pattern, matched, err);
    tell_apart(arena, *found, *count, false);
    tell_apart(arena, *found, *count, true);
    qsort(*found, *count, sizeof **found, by_name_and_params);
    mark_problems(arena, package, *found, *count);
    return true;
}
