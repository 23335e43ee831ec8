#include "harness/code/flow.h"

/* The second limit is for a library with thousands of entries into the same large function. */
enum { MOST_STEPS = 1 << 18, MOST_STEPS_A_LIBRARY = 1 << 24, MOST_CASES = 1 << 16, CASE_SIZE = 4 };
enum { LEAST_ALIGNMENT = 16, MOST_ALIGNMENT = 64, LONG_NOP = 8 };

struct following {
    struct arena *arena;
    struct library *library;
    struct flow *flow;
    struct map pointers; /* the index of each, by address */
    bool jumps_indirectly, failed;
};

/* An assembler aligns with long nops and at most one short one. Any other nops are work that someone asked for. */
static bool decode_past_alignment(const struct library *library, struct code_step *step, uint64_t address) {
    if (!library_decode(library, step, address)) return false;
    struct code_step after = *step;
    for (bool may_go_on = true; may_go_on && after.action == ACTION_NOTHING;) {
        uint64_t end = after.address + after.length;
        may_go_on = after.length >= LONG_NOP;
        if (end - address >= MOST_ALIGNMENT || !library_decode(library, &after, end)) break;
        if (after.action != ACTION_NOTHING && end % LEAST_ALIGNMENT == 0) *step = after;
    }
    return true;
}

static uint32_t *number_at(const struct library *library, uint64_t address) {
    return &library->step_numbers[address - library->code.start];
}

/* The index of the step at that address, which is added if it is new. */
static uint32_t visit(struct following *following, uint64_t address) {
    struct library *library = following->library;
    struct flow *flow = following->flow;
    struct code_step step;
    following->failed = following->failed || flow->count == MOST_STEPS ||
                        library->steps_decoded++ > MOST_STEPS_A_LIBRARY ||
                        !decode_past_alignment(library, &step, address);
    if (following->failed) return NO_STEP;
    uint32_t *number = number_at(library, step.address);
    if (!*number) {
        *ARENA_PUSH(following->arena, flow->steps, flow->count) =
            (struct flow_step){step, NO_STEP, NO_STEP, NO_POINTER, false};
        *number = (uint32_t)flow->count;
    }
    return *number - 1;
}

static uint64_t function_start(const struct library *library, uint64_t address) {
    const struct code_function *function = image_function_at(library->image, address);
    return function ? function->start : address;
}

static uint32_t take_address(struct following *following, const struct code_step *step) {
    struct flow *flow = following->flow;
    char key[24];
    snprintf(key, sizeof key, "%jx", (uintmax_t)step->target);
    uint32_t *number = map_obtain(following->arena, &following->pointers, key, sizeof *number);
    if (!*number) {
        *ARENA_PUSH(following->arena, flow->pointers, flow->pointer_count) =
            (struct flow_pointer){step->target, .function = function_start(following->library, step->address)};
        *number = (uint32_t)flow->pointer_count;
    }
    return *number - 1;
}

/* A call that ends a function does not return. */
static bool falls_through(const struct library *library, const struct code_step *step) {
    if (step->action != ACTION_CALL)
        return step->action != ACTION_JUMP && step->action != ACTION_RETURN && step->action != ACTION_TRAP;
    const struct code_function *function = image_function_at(library->image, step->address);
    return !function || function->end != step->address + step->length;
}

static uint64_t landing_pad_of(struct following *following, const struct code_step *call) {
    SCRATCH_ARENA(arena);
    struct handler handler;
    following->failed |= !library_find_handler(&arena, &handler, following->library, call);
    text_free(&handler.choices);
    return handler.landing_pad;
}

static void link_step(struct following *following, size_t index) {
    struct flow_step linked = following->flow->steps[index]; /* a copy, since the steps move as they grow */
    const struct code_step *step = &linked.step;
    uint64_t pad = step->action == ACTION_CALL ? landing_pad_of(following, step) : 0;
    if (falls_through(following->library, step)) linked.next = visit(following, step->address + step->length);
    if (pad || (step->is_direct && step->action != ACTION_CALL))
        linked.branch = visit(following, pad ? pad : step->target);
    if (step->action == ACTION_ADDRESS && step->distance_at) linked.pointer = take_address(following, step);
    following->jumps_indirectly |= step_jumps_indirectly(step);
    following->flow->steps[index] = linked;
}

/* Not every address that is named starts something: code may name one before an array that it indexes from 1. */
static bool starts_other_data(struct library *library, const struct flow_pointer *table, uint64_t entry) {
    const struct data_object *object = library_object_at(library, entry);
    size_t count = 0;
    const struct reference *references = library_references(library, (struct address_span){entry, entry + 1}, &count);
    uint64_t owner = function_start(library, library_follow_distance(library, entry, entry));
    for (size_t i = 0; i < count; i++)
        if (references[i].from == owner && owner != table->function) return true;
    return object != library_object_at(library, table->address);
}

/* A jump table holds the distance from its start to each case. It is taken to last for as long as it can. */
static void read_cases(struct following *following, size_t index) {
    struct library *library = following->library;
    struct flow_pointer *table = &following->flow->pointers[index];
    for (uint64_t entry = table->address; !following->failed; entry += CASE_SIZE) {
        uint64_t target = library_follow_distance(library, entry, table->address);
        if (target == table->address || !library_starts_instruction(library, target) ||
            (entry > table->address && starts_other_data(library, table, entry)))
            return;
        following->failed |= table->case_count == MOST_CASES;
        *ARENA_PUSH(following->arena, table->cases, table->case_count) = visit(following, target);
    }
}

static void add_entries(struct following *following, struct address_span entries) {
    uint64_t address = entries.start;
    do {
        uint32_t index = visit(following, address);
        if (index == NO_STEP) return;
        struct flow_step *entry = &following->flow->steps[index];
        entry->is_entry = true;
        address = entry->step.address + entry->step.length;
    } while (address < entries.end);
}

bool flow_follow(struct arena *arena, struct flow *flow, struct library *library, struct address_span entries) {
    struct following following = {arena, library, .flow = flow};
    *flow = (struct flow){0};
    if (!library->step_numbers)
        library->step_numbers = arena_alloc(library->arena, library->code.end - library->code.start, sizeof(uint32_t));
    add_entries(&following, entries);
    for (size_t linked = 0, read = 0; !following.failed;) {
        if (linked < flow->count)
            link_step(&following, linked++);
        else if (following.jumps_indirectly && read < flow->pointer_count)
            read_cases(&following, read++);
        else
            break;
    }
    for (size_t i = 0; i < flow->count; i++) *number_at(library, flow->steps[i].step.address) = 0;
    return !following.failed;
}
