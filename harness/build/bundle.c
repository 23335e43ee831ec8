#include "harness/build/bundle.h"

#include "harness/build/evidence.h"
#include "harness/build/tools.h"
#include "harness/code/elf.h"
#include "harness/suite/kind.h"

#include <unistd.h>

/* No library of the project is likely to have this name, or the redirection would mistake it. */
static const char KERNEL_NAME[] = "plumbline-kernel.so";

struct bundling {
    const struct builder *builder;
    const struct program *program;
    bundle_probe *probe;
    void *context;
    struct contents *contents; /* of the bundle so far */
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

static bool copy_file_in(struct making *making, const char *path, const char *copy, struct error *err) {
    strings_push(making->arena, &making->inputs, path);
    return folder_make(path_parent(making->arena, copy), err) && file_copy(path, copy, err);
}

static void add_binary(const struct bundling *plan, struct making *making, const char *copy,
                       struct elf_summary summary) {
    *ARENA_PUSH(making->arena, plan->contents->binaries, plan->contents->binary_count) =
        (struct kept_binary){copy, summary};
}

static bool copy_in(const struct bundling *plan, struct making *making, struct elf_summary *summary, const char *path,
                    const char *name, struct error *err) {
    const char *copy = path_join(making->arena, making->step.out, name);
    if (!copy_file_in(making, path, copy, err) || !elf_summarise(summary, copy, err)) return false;
    add_binary(plan, making, copy, *summary);
    return true;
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
        if (program->library && text_equal(path, program->library)) continue;
        if (program->glue && text_equal(path, program->glue)) continue;
        struct elf_summary summary;
        bool own = !is_system(plan->builder, path) || strings_contain(program->runtime, path);
        if (json_object_get(libraries, name))
            return fail(err, ERR_FAILED, "the kernel loads two libraries named %s", name);
        if (!(own ? copy_in(plan, making, &summary, path, path_join(making->arena, "lib", name), err)
                  : link_in(making, path, err)))
            return false;
        json_set_text(libraries, name, own ? summary.digest.hex : "system");
    }
    return true;
}

/* By a hash of the name, which may be long, nested or hidden. */
static const char *place_of_file(struct arena *arena, const char *folder, const char *name) {
    struct digest digest = hash_bytes(name, strlen(name));
    return arena_printf(arena, "%s/files/%s", folder, digest.hex);
}

static bool add_files(const struct bundling *plan, struct making *making, json_t *files, uint64_t *code_size,
                      struct error *err) {
    for (size_t i = 0; i < plan->program->file_count; i++) {
        const struct kept_file *file = &plan->program->files[i];
        const char *copy = place_of_file(making->arena, making->step.out, file->name);
        struct elf_summary summary = {0};
        struct error not_code;
        if (json_object_get(files, file->name)) continue;
        if (!file_exists(file->path)) return fail(err, ERR_FAILED, "there is no file %s", file->path);
        if (!copy_file_in(making, file->path, copy, err)) return false;
        if (access(copy, X_OK) == 0 && elf_is_file(copy) && elf_summarise(&summary, copy, &not_code)) {
            add_binary(plan, making, copy, summary);
            *code_size += summary.code_size;
        } else {
            if (!hash_file(&summary.digest, copy, err)) return false;
            strings_push(making->arena, &plan->contents->other_hashes, arena_strdup(making->arena, summary.digest.hex));
        }
        if (json_object_set_new(files, file->name, json_string(summary.digest.hex)) != 0)
            return fail(err, ERR_FAILED, "the name of %s is not UTF-8", file->path);
    }
    return true;
}

static bool record_settings(json_t *facts, struct strings settings, struct error *err) {
    json_t *list = json_array();
    json_object_set_new(facts, "settings", list);
    for (size_t i = 0; i < settings.count; i++)
        if (json_array_append_new(list, json_string(settings.items[i])) != 0)
            return fail(err, ERR_FAILED, "%s is not UTF-8", settings.items[i]);
    return true;
}

static bool find_parts(const struct bundling *plan, struct making *making, struct program *program,
                       struct strings *loaded, struct error *err) {
    const struct kind *kind = program->kind;
    if (kind->gather && !kind->gather(plan->builder, making, program, loaded, err)) return false;
    if (!program->library) return true;
    if (!file_exists(program->library)) return fail(err, ERR_FAILED, "the library %s does not exist", program->library);
    return plan->probe(plan->context, program, loaded, err);
}

static bool make(const void *context, struct making *making, struct error *err) {
    struct bundling plan = *(const struct bundling *)context;
    struct program program = *plan.program;
    struct arena *arena = making->arena;
    struct strings loaded = {0}, runtime = {0};
    struct elf_summary summary = {0};
    json_t *facts = making->step.facts, *libraries = json_own(arena, json_object());
    json_t *files = json_own(arena, json_object());
    plan.program = &program;
    plan.contents = &(struct contents){0};
    if (!find_parts(&plan, making, &program, &loaded, err) ||
        (program.library && !copy_in(&plan, making, &summary, program.library, KERNEL_NAME, err)) ||
        !add_libraries(&plan, making, libraries, loaded, err) ||
        !add_files(&plan, making, files, &summary.code_size, err))
        return false;
    for (size_t i = 0; i < program.runtime.count; i++)
        strings_push(arena, &runtime, path_name(program.runtime.items[i]));
    struct strings parts =
        STRINGS(arena, program.kind->name, program.symbol, summary.digest.hex, json_format(arena, libraries),
                strings_join(arena, runtime, "/"), json_format(arena, files));
    strings_extend(arena, &parts, program.settings);
    struct digest hash = hash_strings(parts);
    json_set_text(facts, "hash", hash.hex);
    json_object_set_new(facts, "code_size", json_integer((json_int_t)summary.code_size));
    json_object_set_new(facts, "has_library", json_boolean(program.library));
    json_object_set_new(facts, "runtime", json_strings(runtime));
    json_object_set(facts, "libraries", libraries);
    json_object_set(facts, "files", files);
    return record_settings(facts, program.settings, err) &&
           (plan.builder->function->only_checks || evidence_keep(making, &program, plan.contents, err));
}

struct bundle bundle_open(struct arena *arena, const char *folder, json_t *facts, struct program program) {
    const char *libraries = path_join(arena, folder, "lib"), *name = NULL;
    struct strings runtime = json_read_strings(arena, json_object_get(facts, "runtime"));
    json_t *hash = NULL;
    program.library =
        json_is_false(json_object_get(facts, "has_library")) ? NULL : path_join(arena, folder, KERNEL_NAME);
    program.libraries = file_is_folder(libraries) ? libraries : NULL;
    program.settings = json_read_strings(arena, json_object_get(facts, "settings"));
    program.runtime = (struct strings){0};
    for (size_t i = 0; i < runtime.count; i++)
        strings_push(arena, &program.runtime, path_join(arena, libraries, runtime.items[i]));
    program.files = NULL;
    program.file_count = 0;
    json_object_foreach(json_object_get(facts, "files"), name, hash) {
        *ARENA_PUSH(arena, program.files, program.file_count) =
            (struct kept_file){name, place_of_file(arena, folder, name)};
    }
    return (struct bundle){folder, program, facts};
}

/* All that a kind may gather from. */
static void key_gathering(const struct builder *builder, struct recipe *recipe) {
    struct arena *arena = builder->arena;
    strings_extend(arena, &recipe->key,
                   STRINGS(arena, builder->suite->folder, builder->places.out, builder->places.repo));
    strings_extend(arena, &recipe->key, builder->function->depends);
    tools_key(arena, recipe,
              &(struct command){STRINGS(arena, "ldd"), builder->suite->folder, .env = builder->function->env});
}

bool bundle_make(const struct builder *builder, struct bundle *bundle, const struct program *program,
                 bundle_probe *probe, void *context, struct error *err) {
    struct arena *arena = builder->arena;
    struct bundling plan = {builder, program, probe, .context = context};
    const char *search = command_getenv(&(struct command){.env = program->env}, "LD_LIBRARY_PATH");
    struct recipe recipe = {
        .origin = builder->origin,
        .key = STRINGS(arena, builder->function->only_checks ? "reference" : "bundle", program->kind->name,
                       program->symbol, program->library ? program->library : "", search ? search : ""),
        .make = make,
        .context = &plan,
        .retry = true,
    };
    strings_extend(arena, &recipe.key, program->runtime);
    strings_extend(arena, &recipe.key, program->env);
    strings_extend(arena, &recipe.key, program->settings);
    if (program->generated) strings_push(arena, &recipe.key, program->generated);
    if (program->library) cache_key_file(builder->cache, arena, &recipe, program->library);
    for (size_t i = 0; i < program->file_count; i++)
        strings_extend(arena, &recipe.key, STRINGS(arena, program->files[i].name, program->files[i].path));
    if (program->kind->gather) key_gathering(builder, &recipe);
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
