#include "harness/measure/group.h"

#include "base/clock.h"
#include "base/supervisor.h"
#include "harness/measure/counted.h"
#include "harness/measure/driver.h"
#include "harness/measure/measure.h"
#include "harness/measure/relation.h"
#include "harness/measure/result.h"
#include "harness/suite/kind.h"
#include "results/verdict/roles.h"

#include <math.h>

/* A variant's buffers exist three times: in the pages, as inputs or expected outputs, and as accepted outputs. */
static const double COPIES_OF_BUFFERS = 3, SHARE_OF_MEMORY = 0.5;

/* What is kept of a variant while its group is measured. */
struct variant_record {
    struct tally tally;
    struct digest data_key; /* equal where the inputs and the expected outputs are; empty if that is not known */
    struct side *side;      /* while it is in the heat */
    struct deviation error; /* over its heats */
};

struct contest {
    const struct variant_group *group;
    struct ranking *ranking;
    struct variant_record *records;
};

static size_t heat_width(const struct variant_group *group) {
    double largest = 1, memory = (double)topology_memory_bytes(&group->lab->topology);
    for (const struct variant *variant = group->variants; variant < group->variants + group->count; variant++) {
        const struct function *function = &variant->subject.function;
        double bytes = 0;
        for (size_t i = 0; variant->result.status == CASE_OK && i < function->arg_count; i++)
            bytes += (double)arg_span_bytes(&function->args[i]);
        largest = fmax(largest, bytes);
    }
    if (memory == 0) return MOST_SIDES;
    return (size_t)fmax(2, fmin(MOST_SIDES, SHARE_OF_MEMORY * memory / (COPIES_OF_BUFFERS * largest)));
}

/* A plain reference may take longer than all the trials, so it is worth running it once for the variants that share it.
 */
static struct digest data_key(const struct subject *subject) {
    SCRATCH_ARENA(arena);
    const struct program *reference = &subject->reference;
    if (subject->bench->check.kind != CHECK_FUNCTION || !reference->library) return (struct digest){""};
    struct strings parts =
        STRINGS(&arena, subject->workload.hex, reference->kind->name, reference->library, reference->symbol);
    strings_extend(&arena, &parts, reference->env);
    strings_extend(&arena, &parts, reference->settings);
    strings_extend(&arena, &parts, subject->bench->check.reference.words);
    return hash_strings(parts);
}

static bool load_side(struct arena *arena, struct contest *contest, size_t index, struct error *err) {
    const struct subject *subject = &contest->group->variants[index].subject;
    struct variant_record *record = &contest->records[index];
    struct dataset *data = arena_alloc(arena, 1, sizeof *data);
    const struct variant_record *alike = NULL;
    for (const struct variant_record *other = contest->records; other < record && *record->data_key.hex; other++)
        if (other->side && text_equal(other->data_key.hex, record->data_key.hex)) alike = other;
    if (alike) {
        *data = dataset_share(alike->side->data);
        data->rtol = subject->bench->check.rtol;
        data->atol = subject->bench->check.atol;
    } else if (!subject_load_data(arena, data, subject, contest->group->lab, err)) {
        return false;
    }
    record->side = subject_side(arena, subject, contest->group->lab, data);
    return true;
}

/* False if the error ends the run. */
static bool fail_variant(struct contest *contest, size_t index, const struct error *err) {
    if (!result_absorb(contest->group->arena, &contest->group->variants[index].result, err)) return false;
    ranking_remove(contest->ranking, index);
    return true;
}

/* None of them is known to be wrong, but one is, so none may pass. */
static bool fail_suspects(struct contest *contest, const struct heat_run *run, struct error *err) {
    *err = run->unexplained;
    err->kind = ERR_FAILED;
    error_add_context(err, "this variant or another, once, on buffers that they shared");
    for (size_t i = 0; i < run->suspects.count; i++) {
        size_t index = run->suspects.variants[i];
        if (contest->group->variants[index].result.status == CASE_OK && !fail_variant(contest, index, err))
            return false;
    }
    return true;
}

/* Only the data of one heat is in memory at a time. */
static bool run_heat(struct contest *contest, struct error *err) {
    SCRATCH_ARENA(arena);
    const struct variant_group *group = contest->group;
    const struct heat *heat = ranking_heat(contest->ranking), formed = *heat;
    const struct kind *kind = group->variants[heat->variants[0]].subject.function.kind;
    struct heat_run run = {group->lab->find_engine(kind->engine), contest->ranking, .budget = group->pair_seconds};
    bool ok = true;
    for (size_t i = 0; i < group->count; i++) contest->records[i].side = NULL;
    for (size_t i = 0; ok && i < formed.count; i++)
        ok = load_side(&arena, contest, formed.variants[i], err) || fail_variant(contest, formed.variants[i], err);
    while (ok && heat->count) {
        struct heat running = *heat;
        for (size_t i = 0; i < running.count; i++) {
            run.sides[i] = contest->records[running.variants[i]].side;
            run.tallies[i] = &contest->records[running.variants[i]].tally;
        }
        ok = driver_run_heat(&run, err) || fail_variant(contest, running.variants[run.failed_side], err);
    }
    for (struct variant_record *record = contest->records; record < contest->records + group->count; record++)
        if (record->side && record->side->data->error.largest >= record->error.largest)
            record->error = record->side->data->error;
    supervisor_end_descendants();
    return ok && (!run.unexplained.kind || fail_suspects(contest, &run, err));
}

static void enter_variant(struct arena *scratch, struct contest *contest, size_t index) {
    const struct variant_group *group = contest->group;
    struct variant *variant = &group->variants[index];
    if (variant->result.status != CASE_OK) {
        ranking_remove(contest->ranking, index);
        return;
    }
    contest->records[index] = (struct variant_record){{group->arena, scratch, .result = &variant->result},
                                                      .data_key = data_key(&variant->subject)};
    for (size_t i = 0; i < index && !group->measure_same_code; i++)
        if (relation_needs_no_pairs(subjects_relation(&group->variants[i].subject, &variant->subject)))
            ranking_set_same_code(contest->ranking, index, i);
}

/* Other threads or another cache are what the user asked to rank, and the ids show them. */
static void note_unequal_work(struct arena *arena, struct variant *variant, const struct subject *best) {
    const struct subject *own = &variant->subject;
    if (own->bench->flops > 0 && best->bench->flops > 0 && own->bench->flops != best->bench->flops)
        strings_printf(arena, &variant->result.notes, "it declares %.3g times the flops of the best; no rate is ranked",
                       own->bench->flops / best->bench->flops);
    else if (comparability_of(subject_workload(best), subject_workload(own)) == COMPARABLE_ON_REQUEST)
        strings_push(arena, &variant->result.notes, "its arguments or inputs differ from those of the best");
}

static void set_rank(const struct variant_group *group, struct case_result *result, struct rank rank) {
    struct comparison own = comparison_converted((struct comparison){
        .ratio = rank.ratio,
        .low = rank.low,
        .high = rank.high,
        .higher_is_better = deciding_metric(result)->def.higher_is_better,
    });
    result->rank = arena_alloc(group->arena, 1, sizeof *result->rank);
    *result->rank = (struct rank){group->name, rank.place, own.ratio, own.low, own.high, rank.tie, rank.seconds_needed};
}

/* Then `time`, which is of the usual calls, may not explain the variant's place. */
static bool rare_calls_count(const struct place_table *places, size_t variant) {
    for (const size_t *other = places->order; other < places->order + places->ranked; other++) {
        const struct comparison *verdict = places_verdict(places, variant, *other);
        if (verdict && verdict->usual_ratio > 0) return true;
    }
    return false;
}

static void give_ranks(struct arena *scratch, const struct variant_group *group, const struct place_table *places) {
    const struct placing *placings = places_assign(scratch, places);
    for (const size_t *index = places->order; index < places->order + places->ranked; index++) {
        struct variant *variant = &group->variants[*index];
        set_rank(group, &variant->result, placings[*index].rank);
        note_unequal_work(group->arena, variant, &group->variants[places->order[0]].subject);
        if (places->ranked == 1) strings_push(group->arena, &variant->result.notes, "it was ranked against no other");
        if (placings[*index].close_to != *index)
            strings_printf(group->arena, &variant->result.notes, "it is not proven worse than %s, one place above",
                           group->variants[placings[*index].close_to].result.id);
    }
}

static void finish_results(struct arena *scratch, const struct contest *contest) {
    const struct place_table *places = ranking_places(contest->ranking);
    for (const size_t *index = places->order; index < places->order + places->ranked; index++) {
        contest->records[*index].tally.shows_tail = rare_calls_count(places, *index);
        tally_finish(&contest->records[*index].tally);
        result_add_error(contest->group->arena, &contest->group->variants[*index].result,
                         &(struct dataset){.error = contest->records[*index].error});
    }
    give_ranks(scratch, contest->group, places);
}

static bool count_variant(const struct variant_group *group, struct variant *variant, struct error *err) {
    struct measurement measurement;
    bool ok = measurement_begin(&measurement, group->arena, &variant->result, &variant->subject, group->lab, 0, err) &&
              measure_alone(&measurement, 1, err);
    if (ok) result_add_error(group->arena, &variant->result, &measurement.data);
    measurement_end(&measurement);
    return ok || result_absorb(group->arena, &variant->result, err);
}

/* One count of each gives all verdicts. A variant that cannot be counted gets no rank. */
static bool rank_by_counts(const struct variant_group *group, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct place_table places = places_new(&scratch, group->count);
    double *counts = arena_alloc(&scratch, group->count, sizeof *counts);
    for (size_t i = 0; i < group->count; i++) {
        const struct case_result *result = &group->variants[i].result;
        if (result->status == CASE_OK && !count_variant(group, &group->variants[i], err)) return false;
        counts[i] = result->counts ? deciding_metric(result)->value : INFINITY;
        places.entrants[i] = (struct entrant){log(counts[i]), .is_out = !result->counts};
        for (size_t other = 0; result->counts && other < i; other++) {
            struct comparison verdict = counted_verdict(counts[i], counts[other], group->threshold);
            if (!places.entrants[other].is_out) places_set_verdict(&places, i, other, &verdict);
        }
    }
    places_update(&places);
    give_ranks(&scratch, group, &places);
    return true;
}

bool group_rank(const struct variant_group *group, struct error *err) {
    if (group->lab->counts) return rank_by_counts(group, err);
    SCRATCH_ARENA(scratch);
    double deadline = clock_now() + group->seconds;
    struct ranking_rules rules = {group->threshold, group->pair_seconds, heat_width(group)};
    struct contest contest = {group, ranking_new(&scratch, group->count, rules),
                              arena_alloc(&scratch, group->count, sizeof *contest.records)};
    for (size_t i = 0; i < group->count; i++) enter_variant(&scratch, &contest, i);
    while (ranking_next_heat(contest.ranking, deadline - clock_now()))
        if (!run_heat(&contest, err)) return false;
    finish_results(&scratch, &contest);
    return true;
}
