/* The driver, over an engine that follows a script and starts no process. */
#include "base/clock.h"
#include "harness/measure/driver.h"
#include "harness/measure/sequential.h"
#include "harness/suite/kind.h"

#include "tests/unit/test.h"

#include <math.h>

enum fault { NO_FAULT, CRASH, WRONG_OUTPUT, NO_OUTPUT, DAMAGE_INPUT, LOSE_MACHINE };

/* A side copies x to y, in `seconds`. Its fault shows in every `period`-th of its processes from `first` to `last`,
 * from call `from_call` of that process on. */
struct script {
    double seconds;
    enum fault fault;
    size_t first, last, period;
    uint64_t from_call;
    size_t processes;
    bool is_alive;
    bool is_large; /* the head's gives all sides a further input of 16 MiB */
};

static struct {
    struct arena arena;
    struct topology topology;
    struct placement placement;
    struct script scripts[3];
    struct case_result result;
    struct experiment experiment;
    struct error err;
    size_t most_alive, turns, led[3];
} it;

static bool start(struct sample *sample, struct error *err) {
    (void)err;
    size_t alive = 0;
    it.scripts[sample->index].processes++;
    it.scripts[sample->index].is_alive = true;
    sample->side->calls = 0;
    for (size_t i = 0; i < ARRAY_LEN(it.scripts); i++) alive += it.scripts[i].is_alive;
    if (alive > it.most_alive) it.most_alive = alive;
    return true;
}

static void stop(struct sample *sample) {
    it.scripts[sample->index].is_alive = false;
}

static bool call(struct sample *sample, struct error *err) {
    const struct script *script = &it.scripts[sample->index];
    const struct buffer *buffers = sample->side->data->buffers;
    char *pages = sample->trial->pages.base;
    float *x = (float *)(pages + buffers[0].offset), *y = (float *)(pages + buffers[1].offset);
    bool is_due = ++sample->side->calls >= script->from_call && script->processes >= script->first &&
                  (!script->last || script->processes <= script->last) &&
                  (!script->period || script->processes % script->period == 0);
    enum fault fault = is_due ? script->fault : NO_FAULT;
    if (fault == CRASH) return fail(err, ERR_CRASHED, "it crashed");
    if (fault == LOSE_MACHINE) return fail(err, ERR_SYSTEM, "the disk is full");
    if (fault != NO_OUTPUT) *y = *x + (float)(fault == WRONG_OUTPUT);
    if (fault == DAMAGE_INPUT) *x = -1;
    return true;
}

static bool run(struct sample *sample, struct error *err) {
    struct trial *trial = sample->trial;
    double seconds = it.scripts[sample->index].seconds;
    if (it.turns++ % trial->count == 0) it.led[sample->index]++;
    if (trial->interleaved) {
        struct round *round = &trial->rounds.items[trial->rounds.count - 1];
        round->batches = 1;
        sample->calls += sample->batch = 100;
        round->seconds[sample->index][0] = round->own[sample->index][0] = seconds;
    }
    sample->side->call_seconds = sample->side->worker.reply.run.seconds[0] = seconds;
    return call(sample, err);
}

static bool finish(struct sample *sample, struct error *err) {
    (void)err;
    case_add_metric(sample->arena, &sample->result, MEASURED_TIME, &it.scripts[sample->index].seconds, 1);
    return true;
}

static const struct engine in_turns = {
    .interleaves = true, .start = start, .call = call, .run = run, .finish = finish, .stop = stop};
static const struct engine one_by_one = {.start = start, .call = call, .run = run, .finish = finish, .stop = stop};

static struct side *make_side(void) {
    static const struct kind kind;
    static const struct program program = {.kind = &kind};
    static const float value = 7;
    struct side *side = arena_alloc(&it.arena, 1, sizeof *side);
    struct arg *args = arena_alloc(&it.arena, 3, sizeof *args);
    args[0] = (struct arg){"x", dtype_find("float32"), ROLE_IN, .count = 1, .given = &value};
    args[1] = (struct arg){"y", dtype_find("float32"), ROLE_OUT, .count = 1, .expected = &value};
    args[2] = (struct arg){"z", dtype_find("float32"), ROLE_IN, .count = it.scripts[HEAD].is_large ? 4 << 20 : 1};
    side->topology = &it.topology;
    side->placement = &it.placement;
    side->program = &program;
    side->data = arena_alloc(&it.arena, 1, sizeof *side->data);
    assert_ok(dataset_fill(&it.arena, side->data, &(struct function){.args = args, .arg_count = 3}, &it.err) &&
                  dataset_read_expected(side->data, &it.err),
              &it.err);
    return side;
}

static int clear(void **state) {
    (void)state;
    arena_free(&it.arena);
    memset(&it, 0, sizeof it);
    return 0;
}

/* With no time, a trial has one round, and only the fewest trials are taken. */
static bool drive(const struct engine *engine, double seconds, const struct script *scripts, size_t count) {
    clear(NULL);
    assert_ok(topology_load(&it.arena, &it.topology, &it.err) &&
                  placement_choose(&it.arena, &it.placement, &it.topology, 1, &it.err),
              &it.err);
    memcpy(it.scripts, scripts, count * sizeof *scripts);
    it.experiment = (struct experiment){engine, .count = count, .least = 3, .most = 20};
    for (size_t i = 0; i < count; i++) it.experiment.sides[i] = make_side();
    for (size_t i = BASE; i < count; i++)
        it.experiment.evidence[i] = evidence_new(&it.arena, (struct standard){.threshold = 0.005});
    it.experiment.deadline = clock_now() + seconds;
    bool ok = driver_run(&it.arena, &it.result, &it.experiment, &it.err);
    for (size_t i = 0; i < count; i++) assert_false(it.scripts[i].is_alive);
    assert_int_equal(it.result.metric_count, ok);
    return ok;
}

#define DRIVE(engine, time, ...)                                                                                       \
    drive(engine, time, (struct script[]){__VA_ARGS__}, ARRAY_LEN(((struct script[]){__VA_ARGS__})))
#define SOUND(time) ((struct script){.seconds = (time)})

static const struct engine *const engines[] = {&in_turns, &one_by_one};
#define FOR_EACH_ENGINE for (const struct engine *const *engine = engines; engine < engines + 2; engine++)

static void assert_verdict(size_t side, enum verdict verdict, double ratio) {
    assert_int_equal(evidence_verdict(it.experiment.evidence[side])->verdict, verdict);
    assert_true(fabs(evidence_verdict(it.experiment.evidence[side])->ratio - ratio) < 1e-9);
}

static void assert_failed(bool ok, size_t side, enum error_kind kind) {
    assert_false(ok);
    assert_int_equal(it.experiment.failed_side, side);
    assert_int_equal(it.err.kind, kind);
}

TEST(one_side_takes_between_the_fewest_and_the_most_trials) {
    assert_true(DRIVE(&in_turns, 0, SOUND(1e-3)));
    assert_int_equal(it.result.metrics->sample_count, 3);
    assert_true(DRIVE(&in_turns, 1000, SOUND(1e-3)));
    assert_int_equal(it.result.metrics->sample_count, 20);
    assert_true(it.result.metrics->value == 1e-3);
}

TEST(the_head_is_compared_with_each_other_side) {
    FOR_EACH_ENGINE {
        assert_true(DRIVE(*engine, 0, SOUND(2e-3), SOUND(1e-3)));
        assert_verdict(BASE, VERDICT_SLOWER, 2);
        assert_int_equal(it.result.metrics->sample_count, LEAST_PAIRS);
        assert_true(DRIVE(*engine, 0, SOUND(2e-3), SOUND(2e-3), SOUND(4e-3)));
        assert_verdict(1, VERDICT_SAME, 1);
        assert_verdict(2, VERDICT_FASTER, 0.5);
        assert_int_equal(it.most_alive, (*engine)->interleaves ? 3 : 1);
        assert_null(it.experiment.note);
    }
}

TEST(plain_verdicts_stop_early_and_each_side_leads_equally_often) {
    assert_true(DRIVE(&in_turns, 1000, SOUND(2e-3), SOUND(1e-3), SOUND(4e-3)));
    assert_int_equal(evidence_verdict(it.experiment.evidence[2])->pairs, 12);
    double rounds = (double)it.turns / 3;
    for (size_t i = 0; i < 3; i++) assert_true(fabs((double)it.led[i] - rounds / 3) < 3 * sqrt(rounds));
}

/* After the first trial, a process makes a checked call, a timed one, and a checked one. */
TEST(a_side_that_goes_wrong_at_any_call_is_the_one_that_fails) {
    FOR_EACH_ENGINE for (enum fault fault = CRASH; fault <= DAMAGE_INPUT; fault++) {
        for (size_t count = 1; count <= 3; count++)
            for (size_t i = 0; i < 2 * count; i++) {
                struct script scripts[] = {SOUND(1e-3), SOUND(1e-3), SOUND(1e-3)};
                scripts[i / 2] = (struct script){1e-3, fault, .first = 2, .from_call = 1 + i % 2};
                assert_failed(drive(*engine, 0, scripts, count), i / 2, fault == CRASH ? ERR_CRASHED : ERR_WRONG);
            }
    }
}

TEST(a_long_call_is_checked_without_another) {
    assert_true(DRIVE(&in_turns, 0, SOUND(1), SOUND(1)));
    assert_int_equal(it.experiment.sides[HEAD]->calls, 2);
    assert_failed(DRIVE(&in_turns, 0, {1, NO_OUTPUT, .first = 2, .from_call = 2}, SOUND(1)), HEAD, ERR_WRONG);
}

TEST(sides_on_either_side_of_a_long_call_are_treated_alike) {
    assert_true(DRIVE(&in_turns, 0, SOUND(LONG_CALL_SECONDS * 1.01), SOUND(LONG_CALL_SECONDS * 0.99)));
    assert_int_equal(it.experiment.sides[HEAD]->calls, it.experiment.sides[BASE]->calls);
}

TEST(one_failure_of_the_base_costs_one_trial_and_one_of_the_head_stands) {
    FOR_EACH_ENGINE for (enum fault fault = CRASH; fault <= DAMAGE_INPUT; fault++) {
        struct script once = {1e-3, fault, .first = 3, .last = 3, .from_call = 2};
        if (fault == DAMAGE_INPUT) once.from_call = 1; /* later, either side may have done it */
        assert_true(DRIVE(*engine, 0, SOUND(2e-3), once));
        assert_verdict(BASE, VERDICT_SLOWER, 2);
        assert_int_equal(evidence_verdict(it.experiment.evidence[BASE])->pairs, LEAST_PAIRS);
        assert_contains(it.experiment.note, "1 pair was dropped");
        assert_false(DRIVE(*engine, 0, once, SOUND(2e-3)));
        assert_int_equal(it.experiment.failed_side, HEAD);
    }
}

TEST(damage_during_the_turns_fails_the_head_unless_the_base_repeats_it) {
    struct script once = {1e-3, DAMAGE_INPUT, .first = 3, .last = 3, .from_call = 2}, twice = once;
    twice.last = 4;
    assert_failed(DRIVE(&in_turns, 0, once, SOUND(1e-3)), HEAD, ERR_FAILED);
    assert_contains(it.err.cause, "changed its input x");
    assert_failed(DRIVE(&in_turns, 0, SOUND(2e-3), once), HEAD, ERR_FAILED);
    assert_true(DRIVE(&in_turns, 0, SOUND(2e-3), twice));
    assert_verdict(BASE, VERDICT_SLOWER, 2);
}

/* The outputs are right each time, so only the inputs tell. */
TEST(damage_by_the_last_call_is_found_on_large_pages_too) {
    FOR_EACH_ENGINE for (size_t side = HEAD; side <= BASE; side++) {
        struct script scripts[] = {SOUND(1e-3), SOUND(1e-3)};
        scripts[side] = (struct script){1e-3, DAMAGE_INPUT, .first = 2, .from_call = (*engine)->interleaves ? 3 : 2};
        scripts[HEAD].is_large = true;
        assert_failed(drive(*engine, 0, scripts, 2), side, ERR_WRONG);
    }
}

TEST(failures_of_the_base_stand_only_if_they_repeat) {
    assert_true(DRIVE(&in_turns, 0, SOUND(2e-3), {1e-3, CRASH, .first = 2, .last = 3}));
    assert_failed(DRIVE(&in_turns, 0, SOUND(2e-3), {1e-3, CRASH, .first = 2, .last = 4}), BASE, ERR_CRASHED);
    assert_true(DRIVE(&in_turns, 0, SOUND(2e-3), {1e-3, CRASH, .period = 4}));
    assert_failed(DRIVE(&in_turns, 0, SOUND(2e-3), {1e-3, CRASH, .period = 2}), BASE, ERR_CRASHED);
    assert_failed(DRIVE(&in_turns, 0, SOUND(2e-3), {1e-3, LOSE_MACHINE, .first = 2, .last = 2}), BASE, ERR_SYSTEM);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_side_takes_between_the_fewest_and_the_most_trials),
        cmocka_unit_test(the_head_is_compared_with_each_other_side),
        cmocka_unit_test(plain_verdicts_stop_early_and_each_side_leads_equally_often),
        cmocka_unit_test(a_side_that_goes_wrong_at_any_call_is_the_one_that_fails),
        cmocka_unit_test(a_long_call_is_checked_without_another),
        cmocka_unit_test(sides_on_either_side_of_a_long_call_are_treated_alike),
        cmocka_unit_test(one_failure_of_the_base_costs_one_trial_and_one_of_the_head_stands),
        cmocka_unit_test(damage_during_the_turns_fails_the_head_unless_the_base_repeats_it),
        cmocka_unit_test(damage_by_the_last_call_is_found_on_large_pages_too),
        cmocka_unit_test(failures_of_the_base_stand_only_if_they_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, clear);
}
