#include "harness/measure/counted.h"

#include "harness/code/instruction.h"
#include "harness/measure/counts.h"
#include "harness/measure/result.h"
#include "harness/suite/kind.h"
#include "results/verdict/roles.h"
#include "results/verdict/verdict.h"

#include <inttypes.h>
#include <math.h>

static const char INSTRUCTIONS[] = "instructions", RENAMED_INSTRUCTIONS[] = "counted_instructions";
static const struct {
    const char *name;
    enum modelled_event event;
} misses[] = {{"l1_misses", L1_MISSES}, {"llc_misses", LLC_MISSES}};

/* A count that a second process does not repeat would make a noisy gate, which passes for an exact one. */
static bool count_twice(struct arena *arena, struct counts *counts, struct side *side, double model_seconds,
                        struct error *err) {
    struct counts again;
    if (!counts_take_caches(arena, counts, side, model_seconds, err)) return false;
    if (counts->absent) return true;
    if (!counts_take_caches(arena, &again, side, 0, err)) return false;
    if (!again.absent && again.instructions != counts->instructions)
        again.absent =
            arena_printf(arena, "its count does not repeat: %" PRIu64 " in one process, %" PRIu64 " in the next",
                         counts->instructions, again.instructions);
    counts->absent = again.absent;
    return true;
}

static void add_to(json_t *sums, const char *key, uint64_t count) {
    json_object_set_new(sums, key, json_integer(json_integer_value(json_object_get(sums, key)) + (json_int_t)count));
}

static void classify_block(json_t *classes, json_t *widths, const struct block_count *block) {
    struct instruction instruction;
    for (size_t at = 0; at < block->bytes && instruction_decode(&instruction, block->code + at, block->bytes - at, at);
         at += instruction.length) {
        char bits[16];
        snprintf(bits, sizeof bits, "%u", instruction.vector_bits);
        add_to(classes, instruction_class_name(instruction.class), block->executions + block->repeats);
        add_to(widths, instruction.vector_bits ? bits : "scalar", block->executions + block->repeats);
    }
}

static json_t *describe(struct arena *arena, const struct counts *counts) {
    json_t *classes = json_object(), *widths = json_object();
    for (size_t i = 0; i < counts->block_count; i++) classify_block(classes, widths, &counts->blocks[i]);
    return json_own(arena, json_pack("{sososIsIsI}", "by_class", classes, "by_vector_bits", widths, "repeats",
                                     (json_int_t)counts->repeats, "system_calls", (json_int_t)counts->system_calls,
                                     "call_before", (json_int_t)counts->call_before));
}

static void add_absence(struct arena *arena, struct case_result *result, const char *name, const char *reason) {
    if (!result->absent) result->absent = json_own(arena, json_object());
    json_set_text(result->absent, name, reason);
}

static void add_count(struct arena *arena, struct case_result *result, const char *name, enum metric_role role,
                      uint64_t count, const char *absent) {
    if (absent)
        add_absence(arena, result, name, absent);
    else
        case_add_metric(arena, result, (struct metric_def){name, "count", .role = role}, &(double){(double)count}, 1);
}

static void describe_sampling(struct arena *arena, struct case_result *result, int processes) {
    result->sampling = json_own(arena, json_pack("{siss}", "processes", processes, "engine", COUNT_ENGINE));
}

bool counted_measure(struct arena *arena, struct case_result *result, struct side *side, struct strings own_names,
                     struct error *err) {
    SCRATCH_ARENA(scratch);
    struct counts counts;
    if (!count_twice(&scratch, &counts, side, INFINITY, err)) return false;
    add_count(arena, result, strings_contain(own_names, INSTRUCTIONS) ? RENAMED_INSTRUCTIONS : INSTRUCTIONS,
              METRIC_DECIDES, counts.instructions, counts.absent);
    for (size_t i = 0; i < ARRAY_LEN(misses); i++)
        if (!strings_contain(own_names, misses[i].name))
            add_count(arena, result, misses[i].name, METRIC_TRACKED, counts.events[misses[i].event],
                      counts.absent ? counts.absent : counts.inexact);
    if (!counts.absent) result->counts = describe(arena, &counts);
    if (!counts.absent && counts.system_calls)
        strings_push_once(arena, &result->notes, "it makes system calls, and the work inside those is not counted");
    describe_sampling(arena, result, counts.absent ? 1 : 2);
    if (!counts.absent) json_object_set_new(result->sampling, "seconds", json_real(counts.seconds));
    return true;
}

void counted_keep_own(struct arena *arena, struct case_result *result, const struct kind *kind) {
    SCRATCH_ARENA(scratch);
    struct strings names = STRINGS(&scratch, INSTRUCTIONS, misses[0].name, misses[1].name);
    size_t kept = 0;
    for (size_t i = 0; i < result->metric_count; i++)
        if (strings_contain(names, result->metrics[i].def.name)) result->metrics[kept++] = result->metrics[i];
    result->metric_count = kept;
    for (size_t i = 0; i < names.count; i++)
        if (!case_metric(result, names.items[i]))
            add_absence(arena, result, names.items[i], counts_refusal(&scratch, kind));
    if (!kept) describe_sampling(arena, result, 1);
}

const char *counted_absent(const struct case_result *result) {
    const char *reason = json_get_text(result->absent, RENAMED_INSTRUCTIONS);
    if (deciding_metric(result)) return NULL;
    if (!reason) reason = json_get_text(result->absent, INSTRUCTIONS);
    return reason ? reason : "its own metric of instructions does not decide";
}

struct comparison counted_verdict(double head, double base, double threshold) {
    struct comparison comparison = {.ratio = head / base, .confidence = 1, .threshold = threshold, .pairs = 1};
    comparison.low = comparison.high = comparison.ratio;
    comparison.detectable = threshold;
    comparison.verdict = verdict_of(&comparison);
    return comparison;
}

/* Fewer instructions are no good news where work has gone into the system, or into the call before, or where the
 * iterations of `rep` instructions outweigh it, which are far cheaper than a loop's. */
static struct comparison judge(struct arena *arena, const struct case_result *head, const struct counts *base,
                               double threshold) {
    double instructions = deciding_metric(head)->value;
    double repeats = json_number_value(json_object_get(head->counts, "repeats"));
    uint64_t system_calls = (uint64_t)json_integer_value(json_object_get(head->counts, "system_calls"));
    struct comparison whole = counted_verdict(instructions, (double)base->instructions, threshold);
    struct comparison unrepeated =
        counted_verdict(instructions - repeats, (double)(base->instructions - base->repeats), threshold);
    struct comparison both_calls =
        counted_verdict(instructions + json_number_value(json_object_get(head->counts, "call_before")),
                        (double)(base->instructions + base->call_before), threshold);
    if (whole.verdict == VERDICT_SLOWER) return whole;
    if (both_calls.verdict == VERDICT_SLOWER)
        return comparison_refused("its calls differ, and two in a row execute more instructions than before; time it");
    if (system_calls > base->system_calls)
        return comparison_refused(arena_printf(arena,
                                               "its system calls have grown from %" PRIu64 " to %" PRIu64
                                               ", and the work inside those is not counted; time it",
                                               base->system_calls, system_calls));
    if (unrepeated.verdict == VERDICT_SLOWER)
        return comparison_refused("it executes more instructions, unless the iterations of `rep` instructions are "
                                  "counted, as in memset; time it");
    return whole;
}

bool counted_compare(struct arena *arena, struct comparison *comparison, const struct case_result *result,
                     struct side *base, double threshold, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct counts counts;
    if (counted_absent(result)) {
        *comparison = comparison_refused(arena_printf(arena, "it cannot be counted: %s", counted_absent(result)));
    } else if (!count_twice(&scratch, &counts, base, 0, err)) {
        if (!error_ends_one_case(err)) return false;
        *comparison = comparison_refused(arena_printf(arena, "the other build: %s", error_message(&scratch, err)));
    } else if (counts.absent) {
        *comparison = comparison_refused(arena_printf(arena, "the other build cannot be counted: %s", counts.absent));
    } else {
        *comparison = judge(arena, result, &counts, threshold);
    }
    comparison->metric = deciding_metric(result) ? deciding_metric(result)->def.name : INSTRUCTIONS;
    return true;
}
