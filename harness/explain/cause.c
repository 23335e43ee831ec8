/* Each rule estimates how much of the added time its evidence can account for. A cause that leads to others is asked
 * first: a new divide or an unpredictable branch often costs a loop its vectors too. */
#include "harness/explain/cause.h"

#include <math.h>

/* Of the added time: what a cause must account for. */
static const double ENOUGH = 0.35;
/* Of a page fault in a virtual machine, with clearing the page. */
static const double PAGE_FAULT_SECONDS = 1.5e-6;
/* A callee that executes fewer instructions each time could have been inlined. */
static const double SMALL_CALLEE = 200;
static const double FRAME_ACCESS_CYCLES = 2, REPEAT_CYCLES = 0.1;

static double gain(const struct difference *difference, double fast, double slow) {
    return (slow - fast) / difference->added_cycles;
}

static double growth(double fast, double slow) {
    return fast > 0 ? slow / fast : slow > 0 ? INFINITY : 1;
}

bool cause_has_more_repeats(const struct difference *difference) {
    const struct work *fast = &difference->changed[FAST], *slow = &difference->changed[SLOW];
    return REPEAT_CYCLES * gain(difference, fast->repeats, slow->repeats) >
           fmax(ENOUGH / 2, CYCLES_OF_INSTRUCTION * gain(difference, fast->instructions, slow->instructions));
}

static double instruction_growth(const struct difference *difference) {
    return growth(difference->changed[FAST].instructions, difference->changed[SLOW].instructions);
}

/* The share of the added time that lies in parts of the two sides, which are given as shares of each. */
static double added_share(const struct difference *difference, double fast, double slow) {
    return (slow * difference->sides[SLOW]->cost - fast * difference->sides[FAST]->cost) / difference->added;
}

static bool spares_the_usual_call(const struct comparison *comparison) {
    return comparison->usual_ratio > 0 && log(comparison->usual_ratio) / log(comparison->ratio) < 0.5;
}

static bool has_more_slow_calls(const struct difference *difference) {
    struct slow_calls fast = difference->sides[FAST]->sampling->slow_calls;
    struct slow_calls slow = difference->sides[SLOW]->sampling->slow_calls;
    return slow.share < 0.25 && slow.time_share - fast.time_share > 0.08 &&
           added_share(difference, fast.time_share, slow.time_share) > 0.6;
}

bool cause_has_lost_balance(const struct difference *difference) {
    const struct profile *fast = difference->sides[FAST], *slow = difference->sides[SLOW];
    double lost = log(growth(slow->busy_threads, fast->busy_threads));
    return fast->busy_threads > 1.1 && lost > 0.08 && lost > ENOUGH * log(slow->cost / fast->cost);
}

static double system_gain(const struct difference *difference, enum system_cost cost) {
    const struct profile *fast = difference->sides[FAST], *slow = difference->sides[SLOW];
    if (cost == SYSTEM_CALLS) return added_share(difference, fast->system_share, slow->system_share);
    if (cost == SYSTEM_ALLOCATION) return added_share(difference, fast->allocation_share, slow->allocation_share);
    double faults = slow->sampling->page_faults - fast->sampling->page_faults;
    return faults < 0.5 ? 0 : faults * PAGE_FAULT_SECONDS / difference->added;
}

enum system_cost cause_system_cost(const struct difference *difference) {
    enum system_cost most = 0;
    for (enum system_cost cost = 1; cost < SYSTEM_COST_COUNT; cost++)
        if (system_gain(difference, cost) > system_gain(difference, most)) most = cost;
    return most;
}

/* At the faster side's cycles for each, as far as that is plausible. */
static double instruction_gain(const struct difference *difference) {
    const struct work *fast = &difference->changed[FAST], *slow = &difference->changed[SLOW];
    double each = fmax(CYCLES_OF_INSTRUCTION, difference->changed_cycles[FAST] / fmax(1, fast->instructions));
    return each * gain(difference, fast->instructions, slow->instructions);
}

static bool is_system(const struct difference *difference) {
    double sum = 0;
    if (difference->sides[SLOW]->samples_miss_work && instruction_gain(difference) > ENOUGH) return false;
    for (enum system_cost cost = 0; cost < SYSTEM_COST_COUNT; cost++) sum += system_gain(difference, cost);
    return sum > ENOUGH;
}

/* Many CPUs take no longer over most subnormal numbers, so their presence alone is not enough. */
static bool is_denormals(const struct difference *difference) {
    double fast = difference->sides[FAST]->subnormal_share, slow = difference->sides[SLOW]->subnormal_share;
    return slow - fast > 0.1 && slow > 2 * fast && instruction_gain(difference) < 1 - ENOUGH;
}

static bool has_new_callee(const struct difference *difference) {
    return difference->new_callee && difference->callee_cost[SLOW] > ENOUGH * difference->added;
}

/* Work that merely moved into a function of another name is judged by what it executes. */
static bool is_call(const struct difference *difference) {
    const struct function_cost *callee = difference->new_callee;
    if (!has_new_callee(difference)) return false;
    if (callee->is_import || (callee->calls > 1 && callee->instructions < SMALL_CALLEE * callee->calls)) return true;
    double others = difference->sides[SLOW]->cost - difference->callee_cost[SLOW];
    return difference->is_counted &&
           difference->changed[SLOW].instructions - callee->instructions >=
               0.8 * difference->changed[FAST].instructions &&
           others > 0.8 * difference->sides[FAST]->cost;
}

static double slow_class_gain(const struct difference *difference, enum instruction_class class) {
    static const double cycles[CLASS_COUNT] = {
        [CLASS_DIVIDE] = 6, [CLASS_ROOT] = 8, [CLASS_GATHER] = 16, [CLASS_CONVERT] = 1.5, [CLASS_ATOMIC] = 10};
    const struct work *fast = &difference->changed[FAST], *slow = &difference->changed[SLOW];
    /* The same elements in narrower vectors, or more of everything, are not a change of the mix. */
    double share_growth = growth(fast->by_class[class] / fmax(1, fast->instructions),
                                 slow->by_class[class] / fmax(1, slow->instructions));
    if (growth(fast->elements_by_class[class], slow->elements_by_class[class]) < 1.3 || share_growth < 1.2) return 0;
    return cycles[class] * gain(difference, fast->by_class[class], slow->by_class[class]);
}

enum instruction_class cause_slow_class(const struct difference *difference) {
    enum instruction_class most = CLASS_DIVIDE;
    for (enum instruction_class class = 0; class < CLASS_COUNT; class ++)
        if (slow_class_gain(difference, class) > slow_class_gain(difference, most)) most = class;
    return most;
}

static double event_gain(const struct difference *difference, enum modelled_event event) {
    return event_cycles(event) *
           gain(difference, difference->changed[FAST].events[event], difference->changed[SLOW].events[event]);
}

enum modelled_event cause_miss_level(const struct difference *difference) {
    enum modelled_event most = L1_MISSES;
    for (enum modelled_event event = L2_MISSES; event <= TLB_MISSES; event++)
        if (event_gain(difference, event) > event_gain(difference, most)) most = event;
    return most;
}

static double miss_gain(const struct difference *difference) {
    double sum = 0;
    for (enum modelled_event event = L1_MISSES; event <= TLB_MISSES; event++) sum += event_gain(difference, event);
    return sum;
}

/* More work brings more events with it. They are a cause only where they grow faster than it does. */
static bool outgrows_instructions(const struct difference *difference, enum modelled_event event) {
    const struct work *fast = &difference->changed[FAST], *slow = &difference->changed[SLOW];
    double repeats = cause_has_more_repeats(difference) ? growth(fast->repeats, slow->repeats) : 0;
    return growth(fast->events[event], slow->events[event]) > 1.25 * fmax(repeats, instruction_growth(difference));
}

bool cause_has_more_misses(const struct difference *difference) {
    return miss_gain(difference) > ENOUGH / 2 && outgrows_instructions(difference, cause_miss_level(difference));
}

size_t cause_narrow_width(const struct difference *difference) {
    const struct width_work *fast = difference->changed[FAST].by_width, *slow = difference->changed[SLOW].by_width;
    size_t most = 0;
    for (size_t i = 1; i < work_width_by_elements(&difference->changed[FAST]); i++)
        if (slow[i].elements - fast[i].elements > slow[most].elements - fast[most].elements) most = i;
    return most;
}

bool cause_has_narrower_vectors(const struct difference *difference) {
    const struct width_work *fast = difference->changed[FAST].by_width, *slow = difference->changed[SLOW].by_width;
    size_t usual = work_width_by_elements(&difference->changed[FAST]);
    double wide = 0, lost = 0, taken_over = 0, instructions = 0;
    for (size_t i = 0; i < WIDTH_COUNT; i++) {
        wide += i >= usual ? fast[i].elements : 0;
        lost += i >= usual ? fast[i].elements - slow[i].elements : 0;
        taken_over += i < usual ? slow[i].elements - fast[i].elements : 0;
        instructions += slow[i].instructions - fast[i].instructions;
    }
    bool is_same_work = taken_over > 0.3 * lost && (taken_over < 4 * lost || lost > 0.5 * wide);
    return lost > 0.01 * wide && is_same_work && instructions > 0 && instruction_gain(difference) > ENOUGH / 2;
}

static bool is_spills(const struct difference *difference) {
    const struct work *fast = &difference->changed[FAST], *slow = &difference->changed[SLOW];
    double share_gain =
        slow->frame_accesses / fmax(1, slow->instructions) - fast->frame_accesses / fmax(1, fast->instructions);
    return share_gain > 0.05 &&
           slow->frame_accesses - fast->frame_accesses > 0.3 * (slow->instructions - fast->instructions) &&
           FRAME_ACCESS_CYCLES * gain(difference, fast->frame_accesses, slow->frame_accesses) > ENOUGH / 2;
}

/* Less unrolling adds instructions and no work, so floating-point code is measured by its arithmetic. */
static bool is_dependency(const struct difference *difference) {
    const struct work *fast = &difference->changed[FAST], *slow = &difference->changed[SLOW];
    bool is_float = fast->by_class[CLASS_FLOAT] > 0.15 * fast->instructions;
    double work =
        is_float ? growth(fast->by_class[CLASS_FLOAT], slow->by_class[CLASS_FLOAT]) : instruction_growth(difference);
    double chain = growth(fast->chain_cycles, slow->chain_cycles);
    return chain > 1.25 * fmax(1, work) && slow->chain_cycles > 0.45 * difference->changed_cycles[SLOW] &&
           slow->chain_cycles > CYCLES_OF_INSTRUCTION * slow->instructions &&
           gain(difference, fast->chain_cycles, slow->chain_cycles) > ENOUGH;
}

static enum cause cause_by_counts(const struct difference *difference) {
    bool is_timed = difference->sides[SLOW]->sampling, has_more_misses = cause_has_more_misses(difference);
    if (slow_class_gain(difference, cause_slow_class(difference)) > ENOUGH && is_timed) return CAUSE_SLOW_INSTRUCTION;
    if (event_gain(difference, MISPREDICTIONS) > ENOUGH && outgrows_instructions(difference, MISPREDICTIONS))
        return CAUSE_BRANCHES;
    if (has_more_misses && miss_gain(difference) > fmax(ENOUGH, instruction_gain(difference))) return CAUSE_CACHE;
    if (cause_has_narrower_vectors(difference)) return CAUSE_VECTOR_WIDTH;
    if (is_spills(difference)) return CAUSE_SPILLS;
    if (is_timed && is_dependency(difference)) return CAUSE_DEPENDENCY;
    if (instruction_gain(difference) > ENOUGH || cause_has_more_repeats(difference)) return CAUSE_MORE_WORK;
    return has_more_misses ? CAUSE_CACHE : CAUSE_UNKNOWN;
}

enum cause cause_find(const struct comparison *comparison, const struct difference *difference) {
    if (comparison->layout_only) return CAUSE_LAYOUT;
    if (spares_the_usual_call(comparison)) return CAUSE_RARE_CALLS;
    if (!difference) return CAUSE_UNKNOWN;
    bool is_timed = difference->sides[SLOW]->sampling;
    if (is_timed && cause_has_lost_balance(difference)) return CAUSE_THREADS;
    /* A call is slow too whenever another program takes the CPU from one of its threads, so those come first. */
    if (is_timed && has_more_slow_calls(difference)) return CAUSE_RARE_CALLS;
    if (is_timed && is_system(difference)) return CAUSE_SYSTEM;
    if (is_denormals(difference)) return CAUSE_DENORMALS;
    if (is_call(difference)) return CAUSE_CALL;
    enum cause cause = difference->is_counted ? cause_by_counts(difference) : CAUSE_UNKNOWN;
    if (cause != CAUSE_UNKNOWN) return cause;
    /* Other programs make threads wait too, so this comes last. */
    if (added_share(difference, difference->sides[FAST]->waiting_share, difference->sides[SLOW]->waiting_share) >
            1 - ENOUGH &&
        difference->sides[SLOW]->waiting_share > difference->sides[FAST]->waiting_share + 0.1)
        return CAUSE_THREADS;
    if (has_new_callee(difference) && !difference->callee_cost[FAST]) return CAUSE_CALL;
    bool lasts_elsewhere =
        comparison->random_layouts.pairs && comparison->random_layouts.verdict == comparison->verdict;
    return difference->is_same_execution && difference->moved_loop && !lasts_elsewhere ? CAUSE_LAYOUT : CAUSE_UNKNOWN;
}
