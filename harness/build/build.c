#include "harness/build/build.h"

#include "harness/build/parts.h"
#include "harness/suite/kind.h"
#include "harness/suite/state.h"

const char *builder_path(const struct builder *builder, const char *path) {
    return path_join(builder->arena, builder->suite->folder, template_resolve(builder->arena, path, &builder->places));
}

/* Where bench-install-generator puts its programs. */
static const char *toolchain_folder(struct arena *arena, const char *name) {
    return arena_printf(arena, "%s/plumbline/generators/%s/bin", path_of_user(arena, "XDG_CACHE_HOME", ".cache"), name);
}

struct command builder_command(const struct builder *builder, struct strings argv) {
    struct arena *arena = builder->arena;
    const struct function *function = builder->function;
    struct command command = {
        .argv = template_resolve_all(arena, argv, &builder->places),
        .folder = builder->suite->folder,
        .env = template_resolve_all(arena, function->env, &builder->places),
        .timeout = function->build_timeout,
    };
    const char *tools = function->toolchain ? toolchain_folder(arena, function->toolchain) : NULL;
    const char *path = command_getenv(&command, "PATH");
    if (tools && !file_is_absent(tools))
        strings_printf(arena, &command.env, "PATH=%s:%s", tools, path ? path : "/usr/bin:/bin");
    return command;
}

const struct program *program_copy(struct arena *arena, const struct program *program) {
    struct program *copy = memcpy(arena_alloc(arena, 1, sizeof *copy), program, sizeof *copy);
    const char **texts[] = {&copy->symbol,    &copy->library, &copy->glue,
                            &copy->libraries, &copy->folder,  &copy->generated};
    struct strings *lists[] = {&copy->runtime, &copy->env, &copy->settings};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        if (*texts[i]) *texts[i] = arena_strdup(arena, *texts[i]);
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        *lists[i] = strings_concat(arena, *lists[i], (struct strings){0});
        for (size_t j = 0; j < lists[i]->count; j++) lists[i]->items[j] = arena_strdup(arena, lists[i]->items[j]);
    }
    copy->files = arena_alloc(arena, program->file_count + 1, sizeof *copy->files);
    for (size_t i = 0; i < program->file_count; i++)
        copy->files[i] = (struct kept_file){arena_strdup(arena, program->files[i].name),
                                            arena_strdup(arena, program->files[i].path)};
    return copy;
}

void program_search_folder(struct arena *arena, struct program *program, const char *folder) {
    const char *before = command_getenv(&(struct command){.env = program->env}, "LD_LIBRARY_PATH");
    strings_printf(arena, &program->env, "LD_LIBRARY_PATH=%s%s%s", before ? before : "", before && *before ? ":" : "",
                   folder);
}

/* A library that was moved into the cache still finds those that lay beside it. */
static void search_beside(const struct builder *builder, struct program *program) {
    struct arena *arena = builder->arena;
    const char *declared = builder->function->library ? builder_path(builder, builder->function->library) : NULL;
    if (declared && !text_equal(declared, program->library))
        program_search_folder(arena, program, path_parent(arena, declared));
}

void build_count_step(struct build *build, const struct step *step) {
    build->partly_cached |= step->seconds == 0;
    cost_add_step(&build->cost, step);
    build->in_parallel |= step->in_parallel;
    build->seconds = build->partly_cached ? 0 : build->seconds + step->seconds;
    json_object_update(build->toolchain, json_object_get(step->facts, "toolchain"));
}

bool build_begin(struct builder *builder, struct build *build, struct error *err) {
    *build = (struct build){.toolchain = json_own(builder->arena, json_object())};
    builder->places = (struct places){builder->origin->repo, builder->origin->commit, NULL};
    if (builder->function->generate.count) {
        struct builder generating = *builder;
        if (builder->function->including) generating.function = builder->function->including;
        if (!build_generate(&generating, &build->generated, &build->program.library, err)) return false;
        build_count_step(build, &build->generated);
    }
    builder->places.out = build->generated.out ? build->generated.out : builder->suite->folder;
    return true;
}

bool build_sources(const struct builder *builder, struct build *build, struct error *err) {
    const struct function *function = builder->function;
    struct program *program = &build->program;
    if (function->sources.count) {
        struct step compiled;
        if (!build_compile(builder, &compiled, &program->library, err)) return false;
        build_count_step(build, &compiled);
    }
    if (!program->library && function->library) program->library = builder_path(builder, function->library);
    search_beside(builder, program);
    return true;
}

bool build_function(struct builder *builder, struct build *build, struct error *err) {
    const struct function *function = builder->function;
    struct program *program = &build->program;
    if (!build_begin(builder, build, err)) return false;
    program->kind = function->kind;
    program->symbol = template_resolve(builder->arena, function->symbol, &builder->places);
    program->symbol_is_default = function->symbol_is_default;
    program->folder = builder->suite->folder;
    program->env = template_resolve_all(builder->arena, function->env, &builder->places);
    struct strings state = state_settings(builder->arena, function->state);
    program->settings = template_resolve_all(builder->arena, strings_concat(builder->arena, function->settings, state),
                                             &builder->places);
    if (!(function->kind->build ? function->kind->build : build_sources)(builder, build, err)) return false;
    program->generated = build->generated.out;
    return build_glue(builder, &program->glue, err);
}

bool build_glue(const struct builder *builder, const char **glue, struct error *err) {
    const struct kind *kind = builder->function->kind;
    *glue = NULL;
    return !kind->glue || kind->glue(builder, glue, err);
}
