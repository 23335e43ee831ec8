#include "harness/code/registers.h"

/* A loop's values are first let grow, then sent to the bound that its test sets, and at last to infinity. */
enum { CHANGES_BEFORE_WIDENING = 2, CHANGES_WITH_GOALS = 12, MOST_BLOCKS = 1 << 15, MOST_PASSES = 64 };

enum {
    ARGUMENTS = 1 << RDI | 1 << RSI | 1 << RDX | 1 << RCX | 1 << R8 | 1 << R9 | 1 << R10,
    CLOBBERED = ARGUMENTS | 1 << RAX | 1 << R11,
    ALL_REGISTERS = (1 << GENERAL_REGISTERS) - 1,
};

/* Starts at a step that more than one may lead to. */
struct basic_block {
    struct registers registers;
    uint8_t changes[GENERAL_REGISTERS];
    bool is_reached, is_waiting;
};

struct search {
    struct tracking tracking;
    const struct library *library;
    struct basic_block **blocks; /* by step; NULL inside a block */
    unsigned results;
    bool has_waiting;
};

static bool update(struct value *old, struct value incoming, uint8_t *changes) {
    struct value joined = value_join(*old, incoming);
    bool grows = memcmp(&old->range, &joined.range, sizeof joined.range) != 0 || old->bits != joined.bits;
    bool changed = grows || old->pointer != joined.pointer || old->mixed != joined.mixed ||
                   old->loaded != joined.loaded || (old->near != joined.near && *changes < CHANGES_WITH_GOALS);
    if (!changed) return false;
    if (*changes >= CHANGES_BEFORE_WIDENING)
        joined.range = range_widen(old->range, joined.range, *changes < CHANGES_WITH_GOALS ? joined.goal : UNBOUNDED);
    if (joined.bits < 64 && !range_fits(joined.range, joined.bits)) joined.range = range_of_bits(joined.bits);
    *changes += *changes < CHANGES_WITH_GOALS;
    *old = joined;
    return true;
}

static void flow_into(struct search *search, uint32_t step, const struct registers *registers) {
    if (step == NO_STEP) return;
    struct basic_block *block = search->blocks[step];
    bool changed = !block->is_reached;
    if (!block->is_reached) block->registers = *registers;
    for (size_t i = 0; block->is_reached && i < GENERAL_REGISTERS; i++)
        changed |= update(&block->registers.values[i], registers->values[i], &block->changes[i]);
    block->registers.left.number = NO_REGISTER;
    block->is_reached = true;
    block->is_waiting |= changed;
    search->has_waiting |= changed;
}

static void escape_registers(struct search *search, const struct registers *registers, unsigned which) {
    for (int i = 0; i < GENERAL_REGISTERS; i++)
        if (which >> i & 1) value_escape(&search->tracking, registers->values[i]);
}

static const char *callee_name(const struct library *library, const struct code_step *step) {
    const struct code_function *stub = step->is_direct ? image_function_at(library->image, step->target) : NULL;
    const char *name = step->distance_at       ? image_slot_symbol(library->image, step->target)
                       : stub && stub->is_stub ? stub->name
                                               : NULL;
    return name ? name : "";
}

/* What is registered to be destroyed at exit is not touched until then. */
static void pass_arguments(struct search *search, const struct registers *registers, const struct code_step *step) {
    if (!text_equal(callee_name(search->library, step), "__cxa_atexit"))
        escape_registers(search, registers, ARGUMENTS | step->reads);
}

/* A compiler that knows the callee may count on it to leave any register alone. */
static void apply_call(struct search *search, struct registers *registers, const struct code_step *step) {
    pass_arguments(search, registers, step);
    for (int i = 0; i < GENERAL_REGISTERS; i++) {
        if (!(CLOBBERED >> i & 1)) continue;
        struct value *value = &registers->values[i], after = value_of_range(ANY_NUMBER);
        after.mixed = value->mixed | pointer_bit(value->pointer) |
                      (i == RAX   ? RESULT_IN_RAX
                       : i == RDX ? RESULT_IN_RDX
                                  : 0);
        after.loaded = value->loaded;
        *value = after;
    }
    registers->left.number = NO_REGISTER;
}

static void flow_into_cases(struct search *search, const struct flow_pointer *table,
                            const struct registers *registers) {
    for (size_t i = 0; i < table->case_count; i++) flow_into(search, table->cases[i], registers);
}

static void apply_indirect_jump(struct search *search, struct registers *registers, const struct code_step *step) {
    const struct flow *flow = search->tracking.flow;
    struct value *target = step->to.number == NO_REGISTER ? NULL : &registers->values[step->to.number];
    if (target && target->pointer != NO_POINTER && flow->pointers[target->pointer].case_count) {
        uint32_t table = target->pointer;
        search->tracking.usages.items[table].is_jumped_to = true;
        *target = value_of_range(ANY_NUMBER);
        flow_into_cases(search, &flow->pointers[table], registers);
        return;
    }
    escape_registers(search, registers, ALL_REGISTERS);
    for (size_t i = 0; i < flow->pointer_count; i++) flow_into_cases(search, &flow->pointers[i], registers);
}

static void pass_control(struct search *search, struct registers *registers, const struct flow_step *place) {
    const struct code_step *step = &place->step;
    if (step->action == ACTION_BRANCH) {
        struct registers taken = *registers;
        registers_assume(&taken, step->condition);
        registers_assume(registers, step->condition ^ 1);
        flow_into(search, place->branch, &taken);
        return;
    }
    if (step->action == ACTION_CALL) apply_call(search, registers, step);
    if (step->action == ACTION_JUMP && step->distance_at) pass_arguments(search, registers, step);
    if (step_jumps_indirectly(step)) apply_indirect_jump(search, registers, step);
    if (step->action == ACTION_RETURN)
        escape_registers(search, registers,
                         (search->results & RESULT_IN_RAX ? 1U << RAX : 0) |
                             (search->results & RESULT_IN_RDX ? 1U << RDX : 0));
    flow_into(search, place->branch, registers);
}

static void run_block(struct search *search, uint32_t index) {
    struct registers registers = search->blocks[index]->registers;
    search->blocks[index]->is_waiting = false;
    do {
        const struct flow_step *place = &search->tracking.flow->steps[index];
        registers_apply(&search->tracking, &registers, index);
        if (place->step.action > ACTION_COMPARE) pass_control(search, &registers, place);
        index = place->next;
    } while (index != NO_STEP && !search->blocks[index]);
    flow_into(search, index, &registers);
}

static bool make_blocks(struct arena *arena, struct search *search) {
    const struct flow *flow = search->tracking.flow;
    unsigned *ways = arena_alloc(arena, flow->count, sizeof *ways); /* 1 for falling into a step, 2 for any other */
    size_t count = 0;
    for (size_t i = 0; i < flow->count; i++) {
        if (flow->steps[i].is_entry) ways[i] += 2;
        if (flow->steps[i].branch != NO_STEP) ways[flow->steps[i].branch] += 2;
        if (flow->steps[i].next != NO_STEP) ways[flow->steps[i].next]++;
    }
    for (size_t i = 0; i < flow->pointer_count; i++)
        for (size_t j = 0; j < flow->pointers[i].case_count; j++) ways[flow->pointers[i].cases[j]] = 2;
    search->blocks = arena_alloc(arena, flow->count, sizeof(struct basic_block *));
    for (size_t i = 0; i < flow->count && count <= MOST_BLOCKS; i++)
        if (ways[i] > 1) search->blocks[i] = arena_alloc(arena, 1, sizeof(struct basic_block)), count++;
    return count <= MOST_BLOCKS;
}

/* Starts each block that nothing has led to, or only each entry, with anything in the registers. */
static void enter_blocks(struct search *search, bool only_entries) {
    struct registers unknown = {.left.number = NO_REGISTER, .right.number = NO_REGISTER};
    for (size_t i = 0; i < GENERAL_REGISTERS; i++) unknown.values[i] = value_of_range(ANY_NUMBER);
    for (uint32_t i = 0; i < search->tracking.flow->count; i++)
        if (only_entries ? search->tracking.flow->steps[i].is_entry
                         : search->blocks[i] && !search->blocks[i]->is_reached)
            flow_into(search, i, &unknown);
}

static bool settle(struct search *search, bool only_entries) {
    enter_blocks(search, only_entries);
    for (size_t pass = 0; search->has_waiting && pass < MOST_PASSES; pass++) {
        search->has_waiting = false;
        for (uint32_t i = 0; i < search->tracking.flow->count; i++)
            if (search->blocks[i] && search->blocks[i]->is_waiting) run_block(search, i);
    }
    return !search->has_waiting;
}

/* Where the search does not end, nothing is known: not even that a pointer stays near the object that it names. */
static void finish(struct tracking *tracking, bool is_settled) {
    for (uint32_t i = 0; i < tracking->flow->pointer_count; i++) {
        struct usage *usage = &tracking->usages.items[i];
        struct usage escaped = usage_of_escaped(tracking->flow->pointers[i].address);
        usage->escapes |= !is_settled || (tracking->escaped & pointer_bit(i));
        usage->is_relative |= !is_settled;
        if (!usage->escapes) continue;
        usage->low = escaped.low;
        usage->high = escaped.high;
        usage->near_low = least_of(usage->near_low, escaped.near_low);
        usage->near_high = greatest_of(usage->near_high, escaped.near_high);
    }
    tracking->usages.results = is_settled ? tracking->escaped & ANY_RESULT : ANY_RESULT;
}

struct usages usages_find(struct arena *arena, const struct library *library, const struct flow *flow,
                          unsigned results) {
    SCRATCH_ARENA(scratch);
    struct usages usages = {arena_alloc(arena, flow->pointer_count, sizeof(struct usage)),
                            arena_alloc(arena, flow->count, sizeof(int64_t)), 0};
    struct search search = {{flow, usages, 0}, library, .results = results};
    bool matters = flow->pointer_count > 0;
    for (size_t i = 0; i < flow->count; i++) matters |= flow->steps[i].step.action == ACTION_CALL;
    for (size_t i = 0; i < flow->pointer_count; i++)
        usages.items[i] = (struct usage){UNBOUNDED, -UNBOUNDED, UNBOUNDED, .near_high = -UNBOUNDED};
    finish(&search.tracking,
           !matters || (make_blocks(&scratch, &search) && settle(&search, true) && settle(&search, false)));
    return search.tracking.usages;
}
