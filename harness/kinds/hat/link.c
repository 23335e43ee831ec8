/* From a package's link target to a shared library. */
#include "harness/kinds/hat/hat.h"

/* Accera asks for -lomp5, a name that only the development package has. */
static const char LINK_OPENMP[] = "-l:libomp.so.5";

struct binary {
    const char *path;
    bool is_shared, calls_openmp, links_openmp;
};

static bool is_shared_library(const char *path) {
    return text_ends(path, ".so") || strstr(path_name(path), ".so.");
}

static bool inspect(struct making *making, struct binary *binary, const char *path, struct error *err) {
    static const char call[] = "__kmpc_fork_call", runtime[] = "omp.so", intel_runtime[] = "iomp5.so";
    char *data = NULL;
    size_t length = 0;
    strings_push(making->arena, &making->inputs, path);
    if (file_is_absent(path)) return fail(err, ERR_FAILED, "the package's link target, %s, does not exist", path);
    if (!file_read(making->arena, &data, &length, path, SIZE_MAX, err)) return fail_one_case(err);
    *binary =
        (struct binary){path, is_shared_library(path), .calls_openmp = memmem(data, length, call, sizeof call - 1),
                        .links_openmp = memmem(data, length, runtime, sizeof runtime - 1) ||
                                        memmem(data, length, intel_runtime, sizeof intel_runtime - 1)};
    return true;
}

/* Accera writes absolute paths, which in a package that was copied name another build's files, or none. */
static void add_dependency(struct making *making, struct strings *flags, const char *folder, const char *written) {
    struct arena *arena = making->arena;
    if (*written == '-') {
        strings_push(arena, flags, text_equal(written, "-lomp5") ? LINK_OPENMP : written);
        return;
    }
    const char *name = path_name(written), *path = path_join(arena, folder, *written == '/' ? name : written);
    strings_push(arena, &making->inputs, path);
    if (!file_exists(path) && *written == '/') path = written;
    if (file_exists(path) && is_shared_library(path)) strings_printf(arena, flags, "-L%s", path_parent(arena, path));
    strings_push(arena, flags, is_shared_library(path) ? arena_printf(arena, "-l:%s", name) : path);
}

/* Facts: "library" or else "flags" that link one; "openmp"; "has_dependencies". */
static bool plan_link(const void *path, struct making *making, struct error *err) {
    struct arena *arena = making->arena;
    const char *folder = path_parent(arena, path);
    json_t *facts = making->step.facts;
    struct hat_package package;
    struct binary binary;
    strings_push(arena, &making->inputs, path);
    if (!hat_load(arena, &package, path, path, err)) return false;
    if (!*package.link_target) return fail(err, ERR_FAILED, "the package has no link_target, so no compiled code");
    if (!inspect(making, &binary, path_join(arena, folder, package.link_target), err)) return false;
    /* Accera's default format forgets OpenMP on its way to the shared library, which then cannot be loaded. */
    if (binary.is_shared && binary.calls_openmp && !binary.links_openmp && *package.static_target &&
        !inspect(making, &binary, path_join(arena, folder, package.static_target), err))
        return false;
    json_object_set_new(facts, "openmp", json_boolean(binary.calls_openmp));
    if (binary.is_shared) {
        json_set_text(facts, "library", binary.path);
        json_object_set_new(facts, "has_dependencies",
                            json_boolean(package.dependencies.count + package.deployed.count));
        return true;
    }
    /* Not --whole-archive: hatlib's archives for OpenMP have a member that is no object. */
    struct strings flags = {0};
    for (size_t i = 0; i < package.function_count; i++)
        strings_printf(arena, &flags, "-Wl,--undefined=%s", package.functions[i].symbol);
    strings_push(arena, &flags, binary.path);
    for (size_t i = 0; i < package.dependencies.count; i++)
        add_dependency(making, &flags, folder, package.dependencies.items[i]);
    if (binary.calls_openmp) strings_push(arena, &flags, LINK_OPENMP);
    json_object_set_new(facts, "flags", json_strings(flags));
    return true;
}

static bool link_library(const struct builder *builder, struct build *build, struct strings flags, struct error *err) {
    struct function function = *builder->function;
    struct builder linker = *builder;
    struct step step;
    function.ldflags = strings_concat(builder->arena, flags, function.ldflags);
    linker.function = &function;
    if (!build_compile(&linker, &step, &build->program.library, err))
        return strstr(err->cause, "cannot find -l:libomp") &&
               fail_hint(err, "install LLVM's OpenMP: apt install libomp5");
    build_count_step(build, &step);
    return true;
}

/* A check's `symbol` names another function of the package, by its base name too. */
static bool find_reference(const struct hat_choice *choice, const char **symbol, struct error *err) {
    const struct hat_package *package = choice->package;
    for (const struct hat_function *other = package->functions; other < package->functions + package->function_count;
         other++) {
        if (other == choice->function || !hat_is_named(other, *symbol) ||
            !text_equal(other->signature, choice->function->signature))
            continue;
        *symbol = other->symbol;
        return true;
    }
    return fail(err, ERR_FAILED, "the package has no other function \"%s\" with the same arguments", *symbol);
}

bool hat_build(const struct builder *builder, struct build *build, struct error *err) {
    struct arena *arena = builder->arena;
    const struct hat_kernel *kernel = builder->function->details;
    struct program *program = &build->program;
    const char *path = builder_path(builder, kernel->path);
    struct recipe recipe = {builder->origin, STRINGS(arena, "hat", path, builder->places.out), .make = plan_link,
                            .context = path};
    struct step plan;
    if (!text_equal(program->symbol, kernel->choice->function->symbol) &&
        !find_reference(kernel->choice, &program->symbol, err))
        return false;
    cache_key_file(builder->cache, arena, &recipe, path);
    if (!cache_get(builder->cache, &plan, &recipe, err)) return false;
    /* Accera compiles a thread count into each parallel loop, which only a limit overrules. */
    if (json_is_true(json_object_get(plan.facts, "openmp")))
        STRINGS_APPEND(arena, &program->env, arena_printf(arena, "OMP_THREAD_LIMIT=%u", kernel->threads),
                       "KMP_WARNINGS=0");
    if (json_is_true(json_object_get(plan.facts, "has_dependencies")))
        program_search_folder(arena, program, path_parent(arena, path));
    program->library = json_get_text(plan.facts, "library");
    return program->library ||
           link_library(builder, build, json_read_strings(arena, json_object_get(plan.facts, "flags")), err);
}
