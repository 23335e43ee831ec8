#include "harness/measure/side.h"

#include "base/clock.h"
#include "harness/measure/parts.h"
#include "harness/measure/set_up.h"
#include "harness/suite/kind.h"
#include "harness/suite/model.h"
#include "harness/suite/state.h"

#include <math.h>

static uint64_t bytes_of_value(const struct dtype *type, long double number) {
    union {
        double f64;
        float f32;
        uint64_t bytes;
    } value = {0};
    dtype_store(type, &value, 0, number);
    return value.bytes;
}

/* A reference need not return the kernel's literal. */
static struct job_arg describe_arg(const struct side *side, const struct arg *arg) {
    struct job_arg described = {.role = arg->role, .rank = arg->rank, .bytes = arg_span_bytes(arg)};
    snprintf(described.type, sizeof described.type, "%s", arg->type->name);
    memcpy(described.shape, arg->shape, sizeof described.shape);
    memcpy(described.strides, arg->strides, sizeof described.strides);
    described.has_literal = arg->has_literal && !side->function->only_checks;
    if (described.has_literal) described.scalar = bytes_of_value(arg->type, arg->literal);
    if (arg->role == ROLE_SCALAR) {
        described.scalar = bytes_of_value(arg->type, arg->value);
        return described;
    }
    const struct buffer *buffer = dataset_find(side->data, arg->name);
    described.offset = buffer->offset;
    described.stride = buffer->stride;
    described.pristine = buffer->pristine;
    return described;
}

/* A NULL value adds nothing. */
static void add_word(struct arena *arena, struct strings *words, const char *key, const char *value) {
    if (value) STRINGS_APPEND(arena, words, key, value);
}

static bool add_words(struct arena *arena, struct worker_job *job, const struct side *side, struct error *err) {
    const struct program *program = side->program;
    const struct kind *kind = program->kind;
    const struct places own = {.out = side->folder};
    const char *caller = model_caller(program->settings) ? model_caller(program->settings) : kind->caller;
    struct strings words =
        STRINGS(arena, "caller", caller ? caller : kind->name, "symbol", program->symbol, "folder", program->folder);
    add_word(arena, &words, "library", program->library);
    if (program->library) add_word(arena, &words, "library_folder", path_parent(arena, program->library));
    add_word(arena, &words, "own_folder", side->folder);
    for (size_t i = 0; !kind->launches && i < program->file_count; i++)
        add_word(arena, &words, program->files[i].name, program->files[i].path);
    strings_extend(arena, &words, template_resolve_all(arena, program->settings, &own));
    strings_extend(arena, &words, side->function->words);
    strings_extend(arena, &words, template_resolve_all(arena, side->words, &own));
    if (program->symbol_is_default) add_word(arena, &words, "symbol_is_default", "");
    if (side->movable) add_word(arena, &words, "code_moves", "");
    add_word(arena, &words, "glue", program->glue);
    for (size_t i = 0; i < program->runtime.count; i++) add_word(arena, &words, "runtime", program->runtime.items[i]);
    if (side->counters.count) add_word(arena, &words, "counter_module", worker_sibling(arena, "bench-counters.so"));
    for (size_t i = 0; i < side->counters.count; i++) add_word(arena, &words, "counter", side->counters.items[i]);
    for (size_t i = 0; i < words.count; i += 2)
        if (!job_add(job, words.items[i], words.items[i + 1], err)) return false;
    return true;
}

bool side_start(struct side *side, const struct pages *pages, struct error *err) {
    /* A set-up may keep the addresses of the buffers. */
    bool has_set_up = state_of_settings(side->program->settings).setup != NULL;
    struct worker_job job = {
        .version = PROTOCOL_VERSION,
        .pages_size = pages->size,
        .pages_address = pages->worker_address,
        .threads = side->placement->threads,
        .cold = side->cold,
        .copies = has_set_up || side->cold || side->program->kind->run ? 1 : side->data->copies,
        .arg_count = side->function->arg_count,
    };
    for (size_t i = 0; i < job.arg_count; i++) job.args[i] = describe_arg(side, &side->function->args[i]);
    SCRATCH_ARENA(arena);
    bool ok = (!side->program->kind->run || stage_prepare(side, err)) && add_words(&arena, &job, side, err) &&
              worker_start(&side->worker, side->program, job.threads, err) &&
              threads_pin(side->topology, side->placement, side->worker.pid, err) &&
              worker_open(&side->worker, &job, pages->fd, side->timeout, err) && side_set_up(side, err);
    side->loaded_at = clock_now();
    side->calls = 0;
    side->has_peak_memory = false;
    return ok;
}

bool side_run(struct side *side, struct request request, struct error *err) {
    side_send(side, request);
    return side_await(side, err);
}

void side_send(struct side *side, struct request request) {
    if (request.operation == OP_OPEN) request.operation = request.min_time > 0 ? OP_ENGINE : OP_RUN;
    if (request.move_code) request.code_offset = side->code_offset;
    worker_send(&side->worker, request);
}

bool side_await(struct side *side, struct error *err) {
    const struct request request = side->worker.request;
    const struct run_reply *reply = &side->worker.reply.run;
    if (!worker_await(&side->worker, side->timeout, err)) return false;
    for (size_t i = 0; i < request.batches; i++) {
        double each = request.slice > 0 ? side_own_seconds(side, i) : reply->seconds[i] / (double)reply->calls;
        if (each > side->timeout)
            return fail(err, ERR_TIMEOUT, "a call took %.3g s, past the timeout of %g s", each, side->timeout);
    }
    if (request.memory) side->peak_memory = reply->peak_memory, side->has_peak_memory = reply->peak_memory >= 0;
    bool is_first = !side->calls;
    side->calls += request.warm_first + request.batches * reply->calls;
    return !is_first || threads_pin(side->topology, side->placement, side->worker.pid, err);
}

bool side_call(struct side *side, struct error *err) {
    struct request request = {.batches = 1, .calls = 1, .own_time = true};
    if (!side->calls && !side->program->kind->on_device)
        request.memory = side->weighs_exactly ? MEMORY_EXACTLY : MEMORY_ROUGHLY;
    return side_run(side, request, err);
}

double side_own_seconds(const struct side *side, size_t batch) {
    const struct run_reply *reply = &side->worker.reply.run;
    return fmax(reply->seconds[batch] - reply->lost[batch], 1e-9) / fmax(1, (double)reply->calls);
}

void side_stop(struct side *side) {
    worker_stop(&side->worker);
    side->words = (struct strings){0};
    side->printed += side->worker.process.log.total;
    side->worker.process.log.total = 0;
}
