/* Verdicts on seeded, simulated trials of kernels whose calls differ, on a machine with spikes of its own. */
#include "harness/measure/evidence.h"

#include "tests/unit/test.h"

#include <math.h>

static const double BUDGET = 10, CALL = 1e-3, SET_UP = 0.01, THRESHOLD = 0.005;

/* The cost of a process's call of that number, in usual calls. */
typedef double kernel(struct random *random, size_t number);

static double steady(struct random *random, size_t number) {
    (void)random, (void)number;
    return 1;
}

static double every_10th(struct random *random, size_t number) {
    (void)random;
    return number % 10 ? 1 : 2;
}

static double every_100th(struct random *random, size_t number) {
    (void)random;
    return number % 100 ? 1 : 11;
}

static double one_in_10(struct random *random, size_t number) {
    (void)number;
    return random_below(random, 10) ? 1 : 2;
}

static double one_in_100(struct random *random, size_t number) {
    (void)number;
    return random_below(random, 100) ? 1 : 11;
}

static double one_in_80(struct random *random, size_t number) {
    (void)number;
    return random_below(random, 80) ? 1 : 11;
}

static double growing(struct random *random, size_t number) {
    (void)random;
    return number < 50 ? 1 : 1 + 1e-3 * (double)number;
}

static double quicker_but_for_every_100th(struct random *random, size_t number) {
    return every_100th(random, number) - 0.03;
}

/* The share by which the machine's speed varies from call to call. */
static double jitter = 0.01;

/* A machine that stalls for up to 5 ms about once in three seconds. */
static double disturb(struct random *random, double seconds) {
    double stall = random_unit(random) < seconds / 3 ? 5e-3 * random_unit(random) : 0;
    return seconds * (1 + jitter * random_unit(random)) + stall;
}

/* With the lengths and the untimed calls that the real turns have. */
static void simulate_trial(struct trial *trial, kernel *const sides[2]) {
    struct trial_plan plan = trial->served = trial->wanted;
    double length = plan.probe ? BUDGET / 6 : plan.long_life ? BUDGET / 20 : fmax(0.04, trial->elapsed / 30);
    size_t number = 2, untimed = !plan.probe && !plan.long_life;
    trial->wanted = (struct trial_plan){0};
    trial->is_long = plan.probe || plan.long_life;
    trial->seconds = SET_UP;
    trial->samples[HEAD] = (struct sample){.batch = 1};
    for (trial->rounds.count = 0; trial->seconds < SET_UP + length;) {
        struct round *round = &trial->rounds.items[trial->rounds.count++];
        round->batches = 2 + random_below(&trial->random, 3);
        for (size_t side = 0; side < 2; side++)
            for (size_t i = 0; i < round->batches; i++)
                trial->seconds += round->own[side][i] =
                    disturb(&trial->random, CALL * sides[side](&trial->random, number + untimed + i));
        number += untimed + round->batches;
        trial->seconds += 2 * CALL * (double)untimed;
        trial->samples[HEAD].calls += round->batches;
    }
    trial->elapsed += trial->seconds;
}

struct outcome {
    int verdicts[VERDICT_COUNT];
    struct comparison last;
};

static struct outcome simulate(kernel *head, kernel *base, size_t cases_in_family, int count) {
    static struct trial trial = {.budget = BUDGET, .interleaved = true, .count = 2};
    struct outcome outcome = {0};
    trial.random = (struct random){12};
    for (int i = 0; i < count; i++) {
        SCRATCH_ARENA(arena);
        struct evidence *evidence =
            evidence_new(&arena, (struct standard){THRESHOLD, .cases_in_family = cases_in_family});
        for (trial.elapsed = 0; !evidence_verdict(evidence);) {
            evidence_plan(evidence, &trial);
            simulate_trial(&trial, (kernel *[]){[HEAD] = head, [BASE] = base});
            assert_true(evidence_add(evidence, &trial, HEAD, BASE, trial.elapsed > 0.95 * BUDGET, ERROR_IGNORED));
        }
        outcome.last = *evidence_verdict(evidence);
        outcome.verdicts[outcome.last.verdict]++;
    }
    print_message("of %d: %d slower, %d faster, %d same; the last took %.1f s for %.3f\n", count,
                  outcome.verdicts[VERDICT_SLOWER], outcome.verdicts[VERDICT_FASTER], outcome.verdicts[VERDICT_SAME],
                  outcome.last.seconds, outcome.last.ratio);
    return outcome;
}

TEST(a_cost_in_rare_calls_is_found_and_never_called_the_same) {
    kernel *const heads[] = {every_10th, every_100th, one_in_10, one_in_100, growing, quicker_but_for_every_100th};
    for (size_t i = 0; i < ARRAY_LEN(heads); i++)
        for (size_t family = 1; family <= 20; family += 19) {
            struct outcome outcome = simulate(heads[i], steady, family, 40);
            assert_int_equal(outcome.verdicts[VERDICT_SAME] + outcome.verdicts[VERDICT_FASTER], 0);
            assert_in_range(outcome.verdicts[VERDICT_SLOWER], family == 1 ? 37 : 30, 40);
        }
}

/* A process ends between two slow calls, so the ratio is somewhat below 1.1. */
TEST(the_verdict_gives_the_mean_and_the_usual_call) {
    struct comparison slower = simulate(every_100th, steady, 1, 1).last,
                      faster = simulate(steady, every_100th, 1, 1).last;
    assert_true(slower.ratio > 1.07 && slower.ratio < 1.11 && fabs(slower.usual_ratio - 1) < THRESHOLD);
    assert_true(faster.verdict == VERDICT_FASTER && faster.calls > 1000);
}

TEST(the_spikes_of_the_machine_raise_no_alarm_and_seldom_delay_same) {
    struct outcome outcome = simulate(steady, steady, 1, 200);
    assert_int_equal(outcome.verdicts[VERDICT_SLOWER] + outcome.verdicts[VERDICT_FASTER], 0);
    assert_in_range(outcome.verdicts[VERDICT_SAME], 190, 200);
}

TEST(equal_heavy_tails_raise_no_alarm) {
    kernel *const kernels[] = {every_100th, one_in_10, one_in_100};
    for (size_t i = 0; i < ARRAY_LEN(kernels); i++) {
        struct outcome outcome = simulate(kernels[i], kernels[i], 1, 100);
        assert_in_range(outcome.verdicts[VERDICT_SLOWER] + outcome.verdicts[VERDICT_FASTER], 0, 1);
    }
}

TEST(a_somewhat_heavier_tail_is_not_called_the_same) {
    assert_int_equal(simulate(one_in_80, one_in_100, 1, 100).verdicts[VERDICT_SAME], 0);
}

TEST(a_noisy_machine_does_not_explain_away_what_the_probe_met) {
    jitter = 1;
    struct outcome outcome = simulate(every_100th, steady, 1, 40);
    jitter = 0.01;
    assert_in_range(outcome.verdicts[VERDICT_SLOWER], 34, 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cost_in_rare_calls_is_found_and_never_called_the_same),
        cmocka_unit_test(the_verdict_gives_the_mean_and_the_usual_call),
        cmocka_unit_test(the_spikes_of_the_machine_raise_no_alarm_and_seldom_delay_same),
        cmocka_unit_test(equal_heavy_tails_raise_no_alarm),
        cmocka_unit_test(a_somewhat_heavier_tail_is_not_called_the_same),
        cmocka_unit_test(a_noisy_machine_does_not_explain_away_what_the_probe_met),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
