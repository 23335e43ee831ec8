#include "harness/explain/work.h"

#include "harness/code/latency.h"

/* A scalar integer instruction that touches no memory most likely counts or makes an address. */
static bool works_on_data(const struct flow *flow, const struct instruction *instruction) {
    if (instruction->ends_block || instruction->class == CLASS_OTHER || instruction->class == CLASS_SHUFFLE)
        return false;
    if (instruction->class != CLASS_MOVE && (instruction->is_float || instruction->vector_bits)) return true;
    return (instruction->loads || instruction->stores) && !flow_uses_frame(flow, instruction) && !instruction->target;
}

static void add_instruction(struct work *work, const struct flow *flow, size_t place, double executions) {
    const struct instruction *instruction = &flow->instructions[place];
    double elements = executions * instruction->lanes;
    work->instructions += executions;
    work->by_class[instruction->class] += executions;
    work->elements_by_class[instruction->class] += elements;
    if (flow->loop_of[place] != NO_LOOP && flow_uses_frame(flow, instruction) && !instruction->ends_block)
        work->frame_accesses += executions;
    if (!works_on_data(flow, instruction)) return;
    struct width_work *width = &work->by_width[__builtin_ctz(instruction->lanes | 1U << (WIDTH_COUNT - 1))];
    width->instructions += executions;
    width->elements += elements;
    if (instruction->is_float) *(instruction->element_bits == 64 ? &width->doubles : &width->floats) += elements;
    if (instruction->element_bits == 8) width->bytes += elements;
}

void work_add_loop(struct work *work, const struct flow *flow, size_t loop, const uint64_t *executions) {
    SCRATCH_ARENA(arena);
    const struct instruction **usual_path = arena_alloc(&arena, flow->count + 1, sizeof(struct instruction *));
    uint64_t iterations = executions[flow->loops[loop].header];
    size_t length = 0;
    for (size_t i = 0; i < flow->count; i++) {
        if (flow->loop_of[i] != loop || flow->instructions[i].class == CLASS_PADDING) continue;
        add_instruction(work, flow, i, (double)executions[i]);
        if (2 * executions[i] > iterations) usual_path[length++] = &flow->instructions[i];
    }
    if (flow->loops[loop].is_innermost) work->chain_cycles += (double)iterations * latency_of_loop(usual_path, length);
}

void work_add(struct work *sum, const struct work *more) {
    sum->instructions += more->instructions;
    sum->repeats += more->repeats;
    sum->frame_accesses += more->frame_accesses;
    sum->chain_cycles += more->chain_cycles;
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        sum->by_class[i] += more->by_class[i];
        sum->elements_by_class[i] += more->elements_by_class[i];
    }
    for (size_t i = 0; i < WIDTH_COUNT; i++) {
        struct width_work *width = &sum->by_width[i];
        width->instructions += more->by_width[i].instructions;
        width->elements += more->by_width[i].elements;
        width->floats += more->by_width[i].floats;
        width->doubles += more->by_width[i].doubles;
        width->bytes += more->by_width[i].bytes;
    }
    for (size_t i = 0; i < MODELLED_EVENT_COUNT; i++) sum->events[i] += more->events[i];
}

size_t work_width_by_elements(const struct work *work) {
    size_t best = 0;
    for (size_t i = 1; i < WIDTH_COUNT; i++)
        if (work->by_width[i].elements > work->by_width[best].elements) best = i;
    return best;
}
