#include "harness/measure/subject.h"

#include "harness/measure/parts.h"
#include "harness/measure/solve.h"
#include "harness/suite/examples.h"
#include "harness/suite/kind.h"
#include "targets/hardware.h"

#include <math.h>

/* A plain reference may be far slower than the kernel that the timeout was chosen for. */
static const double LEAST_REFERENCE_TIMEOUT = 60;

struct side *subject_side(struct arena *arena, const struct subject *subject, const struct lab *lab,
                          struct dataset *data) {
    struct side *side = arena_alloc(arena, 1, sizeof *side);
    side->arena = arena;
    side->cache_folder = lab->cache.folder;
    side->topology = &lab->topology;
    side->placement = &subject->placement;
    side->function = &subject->function;
    side->program = &subject->bundle.program;
    side->data = data;
    side->cold = subject->bench->cold;
    side->timeout = subject->bench->timeout;
    side->set_up_cost = subject->set_up_cost;
    return side;
}

static bool become_reference(struct arena *arena, struct side *side, const struct subject *subject, struct error *err) {
    struct placement *alone = arena_alloc(arena, 1, sizeof *alone);
    side->placement = alone;
    side->function = &subject->bench->check.reference;
    side->timeout = fmax(side->timeout, LEAST_REFERENCE_TIMEOUT);
    return placement_choose(arena, alone, side->topology, 1, err);
}

/* One checked call in a fresh process. If `loaded` is not NULL, it gets the paths of the libraries that were loaded.
 * They live as long as the side. With `learn`, the outputs become the expected ones. */
static bool call_once(struct side *side, bool learn, struct strings *loaded, struct error *err) {
    const struct reply *reply = &side->worker.reply;
    struct pages pages = {0};
    if (!pages_open(&pages, pages_lay_out(&side->data, 1, false), side->topology, side->placement, err)) return false;
    pages_load(&pages, side->data);
    pages_poison(&pages, side->data, 0);
    bool ok = side_start(side, &pages, err) && side_call(side, err) &&
              verify_untouched(&pages, side->data, true, err) && verify_outputs(&pages, side->data, 0, err) &&
              (!learn || verify_learn(&pages, side->data, err)) &&
              (!loaded || worker_ask(&side->worker, (struct request){.operation = OP_LIBRARIES}, side->timeout, err));
    for (size_t at = 0; ok && loaded && at < reply->count; at += strlen(reply->text + at) + 1)
        strings_push(side->arena, loaded, arena_strdup(side->arena, reply->text + at));
    ok = ok && side_tear_down(side, err);
    side_stop(side);
    pages_close(&pages);
    return ok;
}

bool side_learn(struct side *side, struct error *err) {
    return call_once(side, true, NULL, err);
}

struct probe {
    struct arena *arena;
    const struct subject *subject;
    const struct lab *lab;
    bool of_reference;
};

static bool probe_libraries(void *context, const struct program *program, struct strings *loaded, struct error *err) {
    const struct probe *probe = context;
    SCRATCH_ARENA(scratch);
    struct dataset data;
    struct side *side = subject_side(probe->arena, probe->subject, probe->lab, &data);
    side->program = program;
    return (!probe->of_reference || become_reference(&scratch, side, probe->subject, err)) &&
           dataset_fill(&scratch, &data, &probe->subject->function, err) && call_once(side, false, loaded, err);
}

static bool expect_expression(const struct builder *builder, struct function *function, const struct problem *problem,
                              struct error *err) {
    struct solution solution;
    if (!problem_solve(builder, &solution, problem, function->args, err)) return fail_context(err, "the check");
    function->args[problem->operands[0].arg].expected_file = solution.args[0].expected_file;
    return true;
}

static bool resolve_files(const struct builder *builder, struct function *function, const struct check *check,
                          struct error *err) {
    size_t size = function->arg_count * sizeof *function->args;
    function->args = memcpy(arena_alloc(builder->arena, 1, size + 1), function->args, size);
    if (function->kind->provide && !function->kind->provide(builder, function, err)) return false;
    if (check->kind == CHECK_EXPRESSION && !expect_expression(builder, function, check->problem, err)) return false;
    for (struct arg *arg = function->args; arg < function->args + function->arg_count; arg++) {
        if (check->kind == CHECK_NONE) arg->expected_file = NULL;
        if ((arg->file && !bundle_keep_file(builder, &arg->file, err)) ||
            (arg->expected_file && !bundle_keep_file(builder, &arg->expected_file, err)))
            return false;
    }
    return true;
}

/* Whatever the reference does wrong, the kernel itself is not known to be wrong, to crash or to hang. */
static bool blame_reference(struct error *err) {
    if (err->kind == ERR_WRONG || err->kind == ERR_CRASHED || err->kind == ERR_TIMEOUT) err->kind = ERR_FAILED;
    return fail_context(err, "the reference");
}

static bool build_reference(struct builder builder, struct subject *subject, const struct lab *lab, struct error *err) {
    struct probe probe = {builder.arena, subject, lab, true};
    struct build build;
    struct bundle bundle;
    builder.function = &subject->bench->check.reference;
    if (!build_function(&builder, &build, err) ||
        !bundle_make(&builder, &bundle, &build.program, probe_libraries, &probe, err))
        return blame_reference(err);
    subject->reference = bundle.program;
    return true;
}

static bool check_memory(const struct function *function, const struct topology *topology, struct error *err) {
    uint64_t bytes = 0, memory = topology_memory_bytes(topology);
    for (size_t i = 0; i < function->arg_count; i++) bytes += arg_span_bytes(&function->args[i]);
    if (!memory || bytes <= memory / 3) return true;
    return fail(err, ERR_SKIPPED, "its buffers take %.1f GB, more than a third of this machine's %.1f GB",
                (double)bytes * 1e-9, (double)memory * 1e-9);
}

struct digest subject_identity_with(const struct subject *subject, const char *artifact_hash) {
    SCRATCH_ARENA(arena);
    return hash_strings(
        strings_concat(&arena, subject->variables, STRINGS(&arena, subject->workload.hex, artifact_hash)));
}

static bool identify(struct arena *arena, struct subject *subject, struct lab *lab, const struct origin *origin,
                     struct error *err) {
    const struct bench_case *bench = subject->bench;
    struct strings parts = STRINGS(arena, arena_printf(arena, "%u %d", bench->threads, bench->cold));
    for (const struct arg *arg = subject->function.args; arg < subject->function.args + subject->function.arg_count;
         arg++) {
        const char *file = fingerprint_text(arena, &lab->cache.fingerprints, arg->file ? arg->file : "");
        /* It would pass for another workload, which has no anchor to be paired with. */
        if (*file == UNREADABLE_MARK) return fail(err, ERR_SYSTEM, "cannot read %s", arg->file);
        STRINGS_APPEND(arena, &parts, dataset_describe_arg(arena, arg), file);
    }
    /* The suite's folder differs from one checkout to the next. */
    for (size_t i = 0; i < bench->function.settings.count; i++)
        strings_push(arena, &parts, text_replace(arena, bench->function.settings.items[i], bench->suite->folder, "."));
    strings_extend(arena, &parts, bench->function.words);
    /* Whole programs and designs are paired only with builds of their own kind. */
    if (bench->function.kind->run) strings_push(arena, &parts, bench->function.kind->name);
    subject->workload = hash_strings(parts);
    subject->variables = template_resolve_all(arena, bench->function.env, &(struct places){.commit = origin->commit});
    subject->env = hash_strings(subject->variables);
    subject->identity = subject_identity_with(subject, subject->bundle.facts.artifact.hash);
    return true;
}

bool subject_build_program(struct arena *arena, struct subject *subject, struct build *build, struct lab *lab,
                           const struct origin *origin, const struct bench_case *bench, struct error *err) {
    struct builder builder = {arena, &lab->cache, origin, bench->suite, &bench->function, {0}};
    *subject = (struct subject){.bench = bench, .function = bench->function};
    subject->set_up_cost = arena_alloc(arena, 1, sizeof *subject->set_up_cost);
    if (bench->problem) *err = *bench->problem;
    if (bench->problem || !hardware_meets(lab->offers, bench->needs, err) ||
        !placement_choose(arena, &subject->placement, &lab->topology, bench->threads, err) ||
        (!bench->function.kind->provide && !check_memory(&bench->function, &lab->topology, err)) ||
        !build_function(&builder, build, err))
        return false;
    subject->builder = builder;
    subject->build_seconds = build->seconds;
    subject->built_in_parallel = build->in_parallel;
    subject->cost = build->cost;
    subject->toolchain = build->toolchain;
    return resolve_files(&builder, &subject->function, &bench->check, err) &&
           check_memory(&subject->function, &lab->topology, err);
}

static bool build_case(struct arena *arena, struct subject *subject, struct lab *lab, const struct origin *origin,
                       const struct bench_case *bench, struct error *err) {
    struct probe probe = {arena, subject, lab, false};
    struct build build;
    if (!subject_build_program(arena, subject, &build, lab, origin, bench, err)) return false;
    struct builder builder = subject->builder;
    if (!bundle_make(&builder, &subject->bundle, &build.program, probe_libraries, &probe, err)) return false;
    subject->set_up_cost->library = subject->bundle.program.library;
    json_object_update(subject->toolchain, origin->toolchain);
    if (!identify(arena, subject, lab, origin, err)) return false;
    if (bench->check.kind == CHECK_PYTHON)
        return python_reference_expect(builder, &subject->function, bench, err) || blame_reference(err);
    return bench->check.kind != CHECK_FUNCTION || build_reference(builder, subject, lab, err);
}

static bool reproduce(const struct subject *subject, struct lab *lab, const struct bench_case *example,
                      struct error *err) {
    SCRATCH_ARENA(scratch);
    struct subject moved;
    struct dataset data;
    return subject_build(&scratch, &moved, lab, subject->builder.origin, example, err) &&
           subject_load_data(&scratch, &data, &moved, lab, err) &&
           call_once(subject_side(&scratch, &moved, lab, &data), false, NULL, err);
}

/* Builds and calls the kernel at the sizes of each example. A case that is at the very sizes of one is built anew, to
 * be timed on that example. */
static bool reproduce_examples(struct arena *arena, struct subject *subject, struct lab *lab, struct error *err) {
    const struct bench_case *bench = subject->bench;
    const struct subject built = *subject;
    const char *path = bench->examples.file;
    struct bench_case *examples = NULL, *alike = NULL;
    size_t *numbers = NULL, count = 0;
    if (!bundle_keep_file(&subject->builder, &path, err) ||
        !examples_load(arena, &examples, &numbers, &count, bench, path, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!reproduce(subject, lab, &examples[i], err))
            return fail_context(err, "%s, sample %zu", path_name(path), numbers[i]);
        if (!alike && text_equal(examples[i].id, bench->id)) alike = &examples[i];
    }
    if (alike && !subject_build(arena, subject, lab, built.builder.origin, alike, err)) return false;
    subject->build_seconds = built.build_seconds;
    subject->built_in_parallel = built.built_in_parallel;
    subject->examples = count;
    return true;
}

bool subject_build(struct arena *arena, struct subject *subject, struct lab *lab, const struct origin *origin,
                   const struct bench_case *bench, struct error *err) {
    return build_case(arena, subject, lab, origin, bench, err) &&
           (!bench->examples.file || reproduce_examples(arena, subject, lab, err));
}

bool subject_load_data(struct arena *arena, struct dataset *data, const struct subject *subject, const struct lab *lab,
                       struct error *err) {
    const struct check *check = &subject->bench->check;
    if (!dataset_fill(arena, data, &subject->function, err)) return false;
    data->rtol = check->rtol;
    data->atol = check->atol;
    if (check->kind == CHECK_BASE) data->unchecked = "there is no base to compare its outputs with";
    if (check->kind != CHECK_FUNCTION) return dataset_read_expected(data, err);
    struct side *side = subject_side(arena, subject, lab, data);
    side->program = &subject->reference;
    return (become_reference(arena, side, subject, err) && call_once(side, true, NULL, err)) || blame_reference(err);
}
