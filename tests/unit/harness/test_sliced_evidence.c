/* When a verdict rests on slices, and when they give way to whole calls, on seeded simulated trials. */
#include "harness/measure/evidence.h"

#include "tests/unit/test.h"

#include <math.h>

struct setting {
    double whole, sliced; /* the true ratios */
    double whole_noise;   /* the width of a call's spread */
    double inflation;     /* of both sides by slicing */
    size_t waits_in;      /* the number, from 1, of a trial in which a kernel sleeps */
    size_t trials;        /* after which time is up */
    bool is_sparse;       /* only the first three sliced trials have a whole round */
};

static void add_round(struct trial *trial, double ratio, double scale, double noise, bool sliced) {
    struct round *round = &trial->rounds.items[trial->rounds.count++];
    *round = (struct round){.batches = 1, .sliced = sliced};
    round->own[HEAD][0] = scale * ratio * (1 + noise * (random_unit(&trial->random) - 0.5));
    round->own[BASE][0] = scale * (1 + noise * (random_unit(&trial->random) - 0.5));
}

static struct comparison compare(struct setting setting, uint64_t seed) {
    static struct trial trial = {.budget = 1, .elapsed = 1, .interleaved = true, .count = 2};
    SCRATCH_ARENA(arena);
    struct evidence *evidence = evidence_new(&arena, (struct standard){.threshold = 0.005});
    trial.random = (struct random){seed};
    for (size_t number = 1; !evidence_verdict(evidence); number++) {
        trial.wanted = (struct trial_plan){0};
        evidence_plan(evidence, &trial);
        trial.served = trial.wanted;
        trial.rounds.count = 0;
        add_round(&trial, setting.whole, 1, setting.whole_noise, false);
        for (size_t side = 0; side < 2; side++) trial.samples[side].first_call = trial.rounds.items->own[side][0];
        trial.rounds.count = !trial.served.slices || !setting.is_sparse || number <= 3;
        if (trial.served.slices) add_round(&trial, setting.sliced, 1 + setting.inflation, 0.002, true);
        trial.rounds.items->waited = number == setting.waits_in;
        assert_true(evidence_add(evidence, &trial, HEAD, BASE, number >= setting.trials, ERROR_IGNORED));
    }
    return *evidence_verdict(evidence);
}

/* In at least 80 of 100 comparisons, and with the whole calls' true ratio in the interval. */
static void assert_verdict(struct setting setting, enum verdict verdict, bool sliced) {
    int count = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct comparison it = compare(setting, seed);
        count += it.verdict == verdict && it.sliced == sliced && it.low <= setting.whole && setting.whole <= it.high;
    }
    print_message("%d of 100 %s\n", count, verdict_name(verdict));
    assert_in_range(count, 80, 100);
}

TEST(slices_decide_what_noisy_whole_calls_cannot) {
    for (int sparse = 0; sparse < 2; sparse++) {
        assert_verdict((struct setting){1.02, 1.02, 0.2, .trials = 8, sparse}, VERDICT_SLOWER, true);
        assert_verdict((struct setting){1, 1, 0.2, .trials = 8, sparse}, VERDICT_SAME, true);
    }
}

TEST(they_do_not_say_same_against_the_whole_calls) {
    for (int sparse = 0; sparse < 2; sparse++)
        assert_verdict((struct setting){1.03, 1, 0.02, .trials = 8, sparse}, VERDICT_SLOWER, false);
}

TEST(they_give_way_once_a_kernel_has_waited) {
    assert_verdict((struct setting){1, 1, 0.2, .waits_in = 7, .trials = 8}, VERDICT_INCONCLUSIVE, false);
}

TEST(they_give_way_where_they_change_how_long_a_call_takes) {
    assert_verdict((struct setting){1.02, 1, 0.2, .inflation = 1, .trials = 8}, VERDICT_INCONCLUSIVE, false);
    assert_verdict((struct setting){1.02, 1, 0.2, .inflation = -0.5, .trials = 8}, VERDICT_INCONCLUSIVE, false);
}

TEST(whole_calls_measure_a_large_change) {
    assert_verdict((struct setting){1.2, 1.15, 0.2, .trials = 40}, VERDICT_SLOWER, false);
}

TEST(a_large_change_stands_where_whole_calls_are_too_noisy_or_too_few) {
    assert_verdict((struct setting){1.06, 1.06, 0.35, .trials = 14}, VERDICT_SLOWER, true);
    assert_verdict((struct setting){1.06, 1.06, 0.2, .trials = 8, true}, VERDICT_SLOWER, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_decide_what_noisy_whole_calls_cannot),
        cmocka_unit_test(they_do_not_say_same_against_the_whole_calls),
        cmocka_unit_test(they_give_way_once_a_kernel_has_waited),
        cmocka_unit_test(they_give_way_where_they_change_how_long_a_call_takes),
        cmocka_unit_test(whole_calls_measure_a_large_change),
        cmocka_unit_test(a_large_change_stands_where_whole_calls_are_too_noisy_or_too_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
