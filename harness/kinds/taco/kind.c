/* Kind "taco": an index expression that TACO compiles, or C that it has emitted. */
#include "harness/build/tools.h"
#include "harness/kinds/taco/taco.h"
#include "harness/measure/solve.h"

static struct strings taco_words(const struct builder *builder) {
    struct arena *arena = builder->arena;
    const struct taco_kernel *kernel = builder->function->details;
    const struct problem *problem = &kernel->problem;
    const char *expression = strings_join(arena, strings_split(arena, problem->notation.text, " \t\r\n"), "");
    struct strings words = STRINGS(arena, kernel->program ? kernel->program : "taco", expression);
    for (size_t i = 0; i < problem->notation.tensors.count; i++) {
        const struct arg *arg = &builder->function->args[i];
        if (arg->rank)
            strings_printf(arena, &words, "-f=%s:%s", arg->name, format_text(arena, &problem->operands[i].format));
        strings_printf(arena, &words, "-t=%s:%s", arg->name, taco_type_name(arg->type));
    }
    for (size_t i = 0; i < kernel->schedule.count; i++)
        strings_printf(arena, &words, "-s=%s", kernel->schedule.items[i]);
    return words;
}

/* The user's own taco comes before the one that install-generator provides. */
static struct command taco_command(const struct builder *builder) {
    struct command command = builder_command(builder, taco_words(builder));
    if (command_find(builder->arena, &command) || builder->function->toolchain) return command;
    struct function function = *builder->function;
    struct builder with_ours = *builder;
    function.toolchain = "taco";
    with_ours.function = &function;
    return builder_command(&with_ours, command.argv);
}

static void record_version(struct making *making, struct command command, const char *path) {
    struct command_result result;
    json_t *taco = json_object();
    command.argv = STRINGS(making->arena, path, "-version");
    command.keep_stdout = true;
    json_set_text(taco, "path", path);
    if (command_run(making->arena, &result, &command, ERROR_IGNORED) && text_starts(result.output, "TACO version: "))
        json_set_text(taco, "version", text_until(making->arena, result.output + strlen("TACO version: "), "\n"));
    json_object_set_new(making->step.facts, "toolchain", json_pack("{so}", "taco", taco));
}

static bool emit(const void *context, struct making *making, struct error *err) {
    struct arena *arena = making->arena;
    struct command command = *(const struct command *)context;
    struct command_result result;
    const char *path = command_find(arena, &command), *source = path_join(arena, making->step.out, "kernel.c");
    if (!path && !text_equal(command.argv.items[0], "taco"))
        return fail(err, ERR_FAILED, "there is no program %s", command.argv.items[0]);
    if (!path)
        return fail(err, ERR_SKIPPED, "TACO is not installed. Put taco on PATH, or run: bench-install-generator taco");
    path = path_join(arena, command.folder, path);
    /* A relative name keeps the cache's path out of the file's first lines. */
    command.argv = strings_concat(arena, command.argv, STRINGS(arena, "-print-nocolor", "-write-source=kernel.c"));
    command.argv.items[0] = path;
    command.folder = making->step.out;
    if (!tools_run(making, &result, command, err)) return fail_context(err, "running TACO");
    if (!file_exists(source)) return fail(err, ERR_FAILED, "TACO wrote no source; it printed:\n%s", result.log);
    record_version(making, command, path);
    return tools_collect(making, NULL, &command, err);
}

static bool build_kernel(const struct builder *builder, struct build *build, struct error *err) {
    struct function function = *builder->function;
    if (function.sources.count || function.library) return build_sources(builder, build, err);
    struct command command = taco_command(builder);
    struct recipe recipe = {builder->origin, STRINGS(builder->arena, "taco"), .make = emit, .context = &command};
    struct builder compiling = *builder;
    tools_key(builder->arena, &recipe, &command);
    if (!cache_get(builder->cache, &build->generated, &recipe, err)) return false;
    build_count_step(build, &build->generated);
    function.sources = STRINGS(builder->arena, MARK_OUT "/kernel.c");
    compiling.function = &function;
    compiling.places.out = build->generated.out;
    return build_sources(&compiling, build, err);
}

/* TACO lists the operands as its loops meet them, so y = b - A * x takes y, A, x, b. Only the source tells. */
static bool gather_order(const struct builder *builder, struct making *making, struct program *program,
                         struct strings *loaded, struct error *err) {
    struct arena *arena = making->arena;
    const struct taco_kernel *kernel = builder->function->details;
    const char *functions[][2] = {{"compute_order", program->symbol},
                                  {"assemble_order", text_replace(arena, program->symbol, "compute", "assemble")}};
    struct strings sources = builder->function->sources, orders = {0};
    (void)loaded, (void)err;
    if (!sources.count && !builder->function->library)
        sources = STRINGS(arena, path_join(arena, program->generated, "kernel.c"));
    for (size_t i = 0; i < sources.count; i++) {
        const char *path = builder_path(builder, sources.items[i]);
        strings_push(arena, &making->inputs, path);
        for (size_t j = 0; j < ARRAY_LEN(functions); j++) {
            const char *order = taco_parameter_order(arena, path, functions[j][1], kernel->problem.notation.tensors);
            if (order) STRINGS_APPEND(arena, &orders, functions[j][0], order);
        }
    }
    program->settings = strings_concat(arena, program->settings, orders);
    return true;
}

/* The worker gets each tensor's arrays, and then the size of each index. */
static bool provide(const struct builder *builder, struct function *function, struct error *err) {
    const struct problem *problem = &((const struct taco_kernel *)function->details)->problem;
    struct solution solution;
    if (!problem_solve(builder, &solution, problem, function->args, err)) return false;
    for (size_t i = 0; i < problem->notation.indices.count; i++)
        *ARENA_PUSH(builder->arena, solution.args, solution.arg_count) =
            (struct arg){"size", dtype_find("int32"), ROLE_SCALAR, .count = 1, .value = (long double)solution.sizes[i]};
    function->args = solution.args;
    function->arg_count = solution.arg_count;
    return solution.arg_count <= MOST_ARGS ||
           fail(err, ERR_FAILED, "its tensors have more than %d arrays and indices", MOST_ARGS);
}

static void name_entries(struct arena *arena, struct entry_names *names, const char *symbol) {
    names->entries = STRINGS(arena, symbol, text_replace(arena, symbol, "compute", "assemble"));
}

const struct kind taco_kind = {
    .name = "taco",
    .engine = "batches",
    .keys = KEYS("expression", "sizes", "tensors", "type", "schedule", "taco", "examples"),
    .refused = KEYS("args", "returns"),
    .finds_code = true,
    .checks_itself = true,
    .read = taco_read,
    .build = build_kernel,
    .gather = gather_order,
    .name_entries = name_entries,
    .provide = provide,
};
