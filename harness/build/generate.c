/* The step that runs `generate`. It depends on the files that its processes were seen to use. Where they may have read
 * more, it depends on the suite's whole folder, and with {repo} on the repository's whole tree. */
#include "harness/build/parts.h"

#include <glob.h>
#include <unistd.h>

struct generation {
    const struct builder *builder;
    const char *stray_library; /* where the library is written, if that is not under {out} */
    const char *python_hook;
    struct strings declared; /* the files under `depends` */
};

static bool list_files(const struct builder *builder, struct strings *files, const char *path, struct error *err) {
    if (file_is_folder(path))
        return folder_list_files(builder->arena, files, path, path_parent(builder->arena, builder->cache->folder), err);
    strings_push(builder->arena, files, path);
    return true;
}

bool builder_list_files(const struct builder *builder, struct strings *files, const char *pattern, struct error *err) {
    struct arena *arena = builder->arena;
    const char *path = builder_path(builder, pattern);
    if (file_exists(path)) return list_files(builder, files, path, err);
    glob_t found = {0};
    bool ok = glob(path, GLOB_ERR, NULL, &found) == 0 || fail(err, ERR_FAILED, "depends: nothing matches %s", path);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = list_files(builder, files, arena_strdup(arena, found.gl_pathv[i]), err);
    globfree(&found);
    return ok;
}

static bool is_same_file(struct arena *arena, const char *listed, const char *named) {
    const char *resolved = path_resolve(arena, named);
    return resolved && text_equal(listed, resolved);
}

/* What the generator wrote there is a product. It matters later only if more than the library is taken from it.
 * The other files are inputs unless the generator's reads were all seen. */
static bool add_suite_files(const struct generation *plan, struct making *making, bool observed, struct error *err) {
    const struct builder *builder = plan->builder;
    struct strings files = {0};
    bool uses_products = !builder->function->library;
    for (size_t i = 0; i < builder->function->arg_count; i++) {
        const struct arg *arg = &builder->function->args[i];
        uses_products |= (arg->file && !strpbrk(arg->file, MARK_OUT)) ||
                         (arg->expected_file && !strpbrk(arg->expected_file, MARK_OUT));
    }
    if (!uses_products && origin_covers(builder->origin, builder->suite->folder)) return true;
    if (!list_files(builder, &files, builder->suite->folder, err)) return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        if (plan->stray_library && is_same_file(making->arena, path, plan->stray_library)) continue;
        bool product = fingerprint_changed_since(path, making->start);
        if (product && (uses_products || strstr(path_name(path), ".so")))
            strings_push(making->arena, &making->written, path);
        else if (!product && !observed && !text_equal(path, builder->suite->file))
            strings_push(making->arena, &making->inputs, path);
    }
    return true;
}

/* A file that was there before stays, since the generator may be make, which leaves alone what is up to date. */
static bool keep_library(const struct builder *builder, struct making *making, const char *stray, bool was_there,
                         struct error *err) {
    const char *path = stray ? stray : template_resolve(making->arena, builder->function->library, &builder->places);
    if (file_is_absent(path))
        return fail(err, ERR_FAILED, "the generator succeeded, but did not write %s", path_name(path));
    if (!stray) return true;
    if (!file_copy(stray, path_join(making->arena, making->step.out, path_name(stray)), err)) return false;
    if (!was_there) unlink(stray);
    return true;
}

/* The prepared checkout is in the key, and the rest is the step's own. */
static bool add_observed(const struct generation *plan, struct making *making) {
    const struct builder *builder = plan->builder;
    struct arena *arena = making->arena;
    struct strings except = STRINGS(arena, path_parent(arena, making->step.out), plan->python_hook);
    strings_push_once(arena, &except, plan->stray_library);
    if (origin_covers(builder->origin, builder->origin->repo)) strings_push(arena, &except, builder->origin->repo);
    if (observation_collect(making, except)) return true;
    struct strings words = strings_concat(arena, builder->function->generate, builder->function->env);
    if (template_mentions(words, MARK_REPO MARK_COMMIT))
        json_set_text(making->step.facts, "tree", builder->origin->tree);
    return false;
}

static bool is_current(const void *context, struct arena *unused, const json_t *facts) {
    const struct generation *plan = context;
    const char *tree = json_get_text(facts, "tree");
    (void)unused;
    return (!tree || text_equal(tree, plan->builder->origin->tree)) && observation_holds(facts);
}

static bool record(const struct generation *plan, struct making *making, const struct command *command,
                   struct error *err) {
    struct strings libraries = {0};
    json_t *toolchain = json_object();
    json_object_set_new(making->step.facts, "toolchain", toolchain);
    bool observed = add_observed(plan, making);
    if (!tools_collect(making, &libraries, command, err) || !add_suite_files(plan, making, observed, err)) return false;
    json_object_set_new(making->step.facts, "libraries", json_strings(libraries));
    tools_collect_scripts(making, command);
    return python_collect(making, toolchain, command, err);
}

static bool make(const void *context, struct making *making, struct error *err) {
    const struct generation *plan = context;
    struct builder builder = *plan->builder;
    builder.places.out = making->step.out;
    struct command command = builder_command(&builder, builder.function->generate);
    struct command_result result;
    bool was_there = plan->stray_library && !file_is_absent(plan->stray_library);
    python_trace(making, &command, plan->python_hook);
    if (!tools_observe(making, &result, command, err)) {
        if (result.exit_code != EXIT_SKIP) return fail_context(err, "generating");
        return fail(err, ERR_SKIPPED, "%s", *result.log ? result.log : "the generator asked to skip this case");
    }
    if (builder.function->library && !keep_library(&builder, making, plan->stray_library, was_there, err)) return false;
    return record(plan, making, &command, err);
}

static void key_generator(const struct generation *plan, struct recipe *recipe) {
    const struct builder *builder = plan->builder;
    const struct function *function = builder->function;
    struct arena *arena = builder->arena;
    struct command command = builder_command(builder, function->generate);
    tools_key(arena, recipe, &command);
    strings_push(arena, &recipe->key, plan->stray_library ? plan->stray_library : "");
    for (size_t i = 0; i < command.argv.count; i++) {
        const char *word = command.argv.items[i], *equals = strchr(word, '=');
        const char *path = path_join(arena, command.folder, *word == '-' && equals ? equals + 1 : word);
        /* Those in the suite's folder may be the generator's own products, which only running it shows. */
        bool may_be_product = i > 1 && path_below(command.folder, path) && !strstr(path, "/../");
        if (!may_be_product && !(plan->stray_library && text_equal(path, plan->stray_library)))
            cache_key_file(builder->cache, arena, recipe, path);
    }
    strings_extend(arena, &recipe->key, plan->declared);
    for (size_t i = 0; i < plan->declared.count; i++)
        cache_key_file(builder->cache, arena, recipe, plan->declared.items[i]);
}

bool build_generate(const struct builder *builder, struct step *step, const char **library, struct error *err) {
    const struct function *function = builder->function;
    struct arena *arena = builder->arena;
    struct generation plan = {.builder = builder};
    if (function->library && !strpbrk(function->library, MARK_OUT))
        plan.stray_library = builder_path(builder, function->library);
    for (size_t i = 0; i < function->depends.count; i++) {
        const char *pattern = function->depends.items[i];
        if (strpbrk(pattern, MARK_OUT) || origin_covers(builder->origin, builder_path(builder, pattern))) continue;
        if (!builder_list_files(builder, &plan.declared, pattern, err)) return false;
    }
    /* Releases that do not check an entry's probes have the key "generate" alone, so they share no entry with this. */
    struct recipe recipe = {builder->origin, STRINGS(arena, "generate", "observed"), .make = make, .context = &plan,
                            .accepts = is_current};
    key_generator(&plan, &recipe);
    if (!python_install_hook(builder->cache, &plan.python_hook, err) || !cache_get(builder->cache, step, &recipe, err))
        return false;
    struct places places = {builder->places.repo, builder->places.commit, step->out};
    *library = plan.stray_library  ? path_join(arena, step->out, path_name(plan.stray_library))
               : function->library ? template_resolve(arena, function->library, &places)
                                   : NULL;
    return true;
}
