#include "harness/build/build.h"

#include "harness/kinds/kind.h"

#include <stdlib.h>

const char *builder_path(const struct builder *builder, const char *path) {
    return path_join(builder->arena, builder->suite->folder, template_resolve(builder->arena, path, &builder->places));
}

/* Where scripts/install-generator puts its programs. */
static const char *toolchain_folder(struct arena *arena, const char *name) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!cache || !*cache) cache = path_join(arena, home ? home : "/", ".cache");
    return arena_printf(arena, "%s/plumbline/generators/%s/bin", cache, name);
}

struct command builder_command(const struct builder *builder, struct strings argv, const struct places *places) {
    struct arena *arena = builder->arena;
    const struct function *function = builder->function;
    struct command command = {
        .argv = template_resolve_all(arena, argv, places),
        .folder = builder->suite->folder,
        .env = template_resolve_all(arena, function->env, places),
        .timeout = function->build_timeout,
    };
    const char *tools = function->toolchain ? toolchain_folder(arena, function->toolchain) : NULL;
    const char *path = command_getenv(&command, "PATH");
    if (tools && file_is_folder(tools))
        strings_push(arena, &command.env, arena_printf(arena, "PATH=%s:%s", tools, path ? path : "/usr/bin:/bin"));
    return command;
}

static const char *find_loaded(const json_t *facts, const char *name) {
    const json_t *libraries = json_object_get(facts, "libraries");
    for (size_t i = 0; i < json_array_size(libraries); i++) {
        const char *path = json_string_value(json_array_get(libraries, i));
        if (path && text_starts(path_name(path), name)) return path;
    }
    return NULL;
}

/* TVM's runtime needs libtvm_ffi.so, which its Python package loads first from another wheel. */
static bool find_runtime(const struct builder *builder, struct strings *runtime, const json_t *facts,
                         struct error *err) {
    const char *wanted = builder->function->runtime, *library = NULL, *ffi = NULL;
    if (!wanted || text_equal(wanted, "builtin")) return true;
    if (text_equal(wanted, "imported")) {
        ffi = find_loaded(facts, "libtvm_ffi.so");
        library = find_loaded(facts, "libtvm_runtime.so");
        if (!library) library = find_loaded(facts, "libtvm.so");
        if (!library) return fail(err, ERR_FAILED, "runtime is \"imported\", but no generator loaded TVM's runtime");
    } else {
        library = builder_path(builder, wanted);
        ffi = path_resolve(builder->arena, path_join(builder->arena, path_parent(builder->arena, library),
                                                     "../../tvm_ffi/lib/libtvm_ffi.so"));
    }
    if (ffi) strings_push(builder->arena, runtime, ffi);
    strings_push(builder->arena, runtime, library);
    return true;
}

/* A library that was moved into the cache still finds those that lay beside it. */
static void search_beside(const struct builder *builder, struct program *program) {
    struct arena *arena = builder->arena;
    const char *declared = builder->function->library ? builder_path(builder, builder->function->library) : NULL;
    if (!declared || text_equal(declared, program->library)) return;
    const char *before = command_getenv(&(struct command){.env = program->env}, "LD_LIBRARY_PATH");
    strings_push(arena, &program->env,
                 arena_printf(arena, "LD_LIBRARY_PATH=%s%s%s", before ? before : "", before && *before ? ":" : "",
                              path_parent(arena, declared)));
}

bool build_function(struct builder *builder, struct build *build, struct error *err) {
    const struct function *function = builder->function;
    struct program *program = &build->program;
    struct step generated = {0}, compiled = {0};
    *build = (struct build){.toolchain = json_own(builder->arena, json_object())};
    builder->places = (struct places){builder->origin->repo, builder->origin->commit, NULL};
    if (function->generate.count && !build_generate(builder, &generated, &program->library, err)) return false;
    builder->places.out = generated.out ? generated.out : builder->suite->folder;
    if (function->sources.count && !build_compile(builder, &compiled, &program->library, err)) return false;
    if (!program->library) program->library = builder_path(builder, function->library);

    program->kind = function->kind;
    program->symbol = template_resolve(builder->arena, function->symbol, &builder->places);
    program->symbol_is_default = function->symbol_is_default;
    program->folder = builder->suite->folder;
    program->env = template_resolve_all(builder->arena, function->env, &builder->places);
    search_beside(builder, program);
    build->places = builder->places;
    bool partly_cached = (generated.out && generated.seconds == 0) || (compiled.out && compiled.seconds == 0);
    build->seconds = partly_cached ? 0 : generated.seconds + compiled.seconds;
    json_object_update(build->toolchain, json_object_get(generated.facts, "toolchain"));
    json_object_update(build->toolchain, json_object_get(compiled.facts, "toolchain"));
    return find_runtime(builder, &program->runtime, generated.facts, err) && build_glue(builder, &program->glue, err);
}

static bool make_glue(const void *source, struct making *making, struct error *err) {
    struct arena *arena = making->arena;
    const char *compiler = getenv("CC");
    struct command command = {strings_split(arena, compiler && *compiler ? compiler : "cc", " "),
                              .folder = making->scratch};
    struct command_result result;
    /* The loop lies in one cache line, so that its own cost is small and the same everywhere. */
    strings_extend(arena, &command.argv,
                   STRINGS(arena, "-O2", "-fPIC", "-shared", "-nostdlib", "-fno-stack-protector",
                           "-falign-functions=64", "-falign-loops=64", "glue.c", "-o",
                           path_join(arena, making->step.out, "glue.so")));
    return file_write(path_join(arena, making->scratch, "glue.c"), source, strlen(source), err) &&
           command_run(arena, &result, &command, err);
}

bool build_glue(const struct builder *builder, const char **glue, struct error *err) {
    const struct kind *kind = builder->function->kind;
    *glue = NULL;
    if (!kind->glue) return true;
    const char *source = kind->glue(builder->arena, builder->function);
    struct recipe recipe = {.key = STRINGS(builder->arena, "glue", source), .make = make_glue, .context = source};
    struct step step;
    if (!cache_get(builder->cache, &step, &recipe, err)) return fail_context(err, "compiling the calling loop");
    *glue = path_join(builder->arena, step.out, "glue.so");
    return true;
}
