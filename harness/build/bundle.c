#include "harness/build/bundle.h"

#include "harness/build/elf.h"
#include "harness/kinds/kind.h"

#include <unistd.h>

struct bundling {
    const struct builder *builder;
    const struct program *program;
    bundle_probe *probe;
    void *context;
};

/* A system library is the machine's, not a commit's: both sides of a pair use today's. */
static bool is_system(const struct builder *builder, const char *path) {
    static const char *const roots[] = {"/usr", "/lib", "/lib64", "/opt", "/nix", "/gnu", "/cvmfs"};
    const char *real = path_resolve(builder->arena, path);
    if (!real) return true;
    if (path_below(builder->places.repo, real) || path_below(builder->suite->folder, real) ||
        path_below(builder->cache->folder, real))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(roots); i++)
        if (path_below(roots[i], real)) return true;
    return false;
}

static bool copy_in(struct making *making, struct elf_summary *summary, const char *path, const char *name,
                    struct error *err) {
    const char *copy = path_join(making->arena, making->step.out, name);
    strings_push(making->arena, &making->inputs, path);
    return folder_make(path_parent(making->arena, copy), err) && file_copy(path, copy, err) &&
           elf_summarise(summary, copy, err);
}

/* One outside the loader's usual folders may have been found relative to a library that is about to move. */
static bool link_in(struct making *making, const char *path, struct error *err) {
    const char *folder = path_join(making->arena, making->step.out, "lib");
    if (path_below("/lib", path) || path_below("/lib64", path) || path_below("/usr/lib", path) ||
        path_below("/usr/lib64", path) || !file_exists(path))
        return true;
    if (!folder_make(folder, err)) return false;
    return symlink(path, path_join(making->arena, folder, path_name(path))) == 0 ||
           fail_errno(err, "cannot link to %s", path);
}

static bool add_libraries(const struct bundling *plan, struct making *making, json_t *libraries, struct strings loaded,
                          struct error *err) {
    const struct program *program = plan->program;
    for (size_t i = 0; i < loaded.count; i++) {
        const char *path = path_join(making->arena, program->folder, loaded.items[i]), *name = path_name(path);
        if (text_equal(path, program->library) || (program->glue && text_equal(path, program->glue))) continue;
        struct elf_summary summary;
        bool own = !is_system(plan->builder, path) || strings_contain(program->runtime, path);
        if (json_object_get(libraries, name))
            return fail(err, ERR_FAILED, "the kernel loads two libraries named %s", name);
        if (!(own ? copy_in(making, &summary, path, path_join(making->arena, "lib", name), err)
                  : link_in(making, path, err)))
            return false;
        json_set_text(libraries, name, own ? summary.digest.hex : "system");
    }
    return true;
}

static bool make(const void *context, struct making *making, struct error *err) {
    const struct bundling *plan = context;
    const struct program *program = plan->program;
    struct arena *arena = making->arena;
    struct strings loaded = {0}, runtime = {0};
    struct elf_summary summary;
    json_t *facts = making->step.facts, *libraries = json_own(arena, json_object());
    if (!file_exists(program->library)) return fail(err, ERR_FAILED, "the library %s does not exist", program->library);
    if (!plan->probe(plan->context, program, &loaded, err) || !add_libraries(plan, making, libraries, loaded, err))
        return false;
    /* Under a name that no library of the project is likely to have, or the redirection would mistake it. */
    if (!copy_in(making, &summary, program->library, "plumbline-kernel.so", err)) return false;
    for (size_t i = 0; i < program->runtime.count; i++)
        strings_push(arena, &runtime, path_name(program->runtime.items[i]));
    struct digest hash = hash_strings(STRINGS(arena, program->kind->name, program->symbol, summary.digest.hex,
                                              json_format(arena, libraries), strings_join(arena, runtime, "/")));
    json_set_text(facts, "hash", hash.hex);
    json_object_set_new(facts, "code_size", json_integer((json_int_t)summary.code_size));
    json_object_set_new(facts, "runtime", json_strings(runtime));
    json_object_set(facts, "libraries", libraries);
    return true;
}

struct bundle bundle_open(struct arena *arena, const char *folder, json_t *facts, struct program program) {
    const char *libraries = path_join(arena, folder, "lib");
    const json_t *runtime = json_object_get(facts, "runtime");
    program.library = path_join(arena, folder, "plumbline-kernel.so");
    program.libraries = file_is_folder(libraries) ? libraries : NULL;
    program.runtime = (struct strings){0};
    for (size_t i = 0; i < json_array_size(runtime); i++) {
        const char *name = json_string_value(json_array_get(runtime, i));
        if (name) strings_push(arena, &program.runtime, path_join(arena, libraries, name));
    }
    return (struct bundle){folder, program, facts};
}

bool bundle_make(const struct builder *builder, struct bundle *bundle, const struct program *program,
                 bundle_probe *probe, void *context, struct error *err) {
    struct arena *arena = builder->arena;
    struct bundling plan = {builder, program, probe, context};
    const char *search = command_getenv(&(struct command){.env = program->env}, "LD_LIBRARY_PATH");
    struct recipe recipe = {
        .origin = builder->origin,
        .key = STRINGS(arena, "bundle", program->kind->name, program->symbol, program->library, search ? search : ""),
        .make = make,
        .context = &plan,
        .retry = true,
    };
    strings_extend(arena, &recipe.key, program->runtime);
    strings_extend(arena, &recipe.key, program->env);
    cache_key_file(builder->cache, arena, &recipe, program->library);
    struct step step;
    if (!cache_get(builder->cache, &step, &recipe, err)) return false;
    *bundle = bundle_open(arena, step.out, step.facts, *program);
    return true;
}

static bool copy_data(const void *path, struct making *making, struct error *err) {
    if (!file_exists(path) || file_is_folder(path))
        return fail(err, ERR_FAILED, "there is no data file %s", (const char *)path);
    strings_push(making->arena, &making->inputs, path);
    return file_copy(path, path_join(making->arena, making->step.out, path_name(path)), err);
}

bool bundle_keep_file(const struct builder *builder, const char **path, struct error *err) {
    *path = builder_path(builder, *path);
    if (path_below(builder->cache->folder, *path)) return true;
    /* Each run of a generator may write other data under the same name. */
    struct recipe recipe = {builder->origin, STRINGS(builder->arena, "data", *path, builder->places.out),
                            .make = copy_data, .context = *path};
    struct step step;
    if (!cache_get(builder->cache, &step, &recipe, err)) return false;
    *path = path_join(builder->arena, step.out, path_name(*path));
    return true;
}
