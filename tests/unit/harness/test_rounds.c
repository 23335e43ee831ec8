#include "base/random.h"
#include "harness/measure/rounds.h"

#include "tests/unit/test.h"

#include <math.h>

enum { TRIALS = 400 };

typedef double noise(struct random *random);

static double bell(struct random *random) {
    return (random_unit(random) + random_unit(random) + random_unit(random) - 1.5) * 2;
}

/* Interference that only adds time, to more than half of the batches. */
static double over_a_floor(struct random *random) {
    return 0.002 * bell(random) - (random_unit(random) < 0.6 ? 0.04 * log(1 - random_unit(random)) : 0);
}

/* A neighbour on the same core, who now and then pauses. */
static double under_a_neighbour(struct random *random) {
    return 0.02 * bell(random) - (random_unit(random) < 0.15 ? 0.6 * random_unit(random) : 0);
}

static void simulate(struct rounds *rounds, struct random *random, noise *draw, double ratio) {
    rounds->count = 6;
    for (size_t i = 0; i < rounds->count * 2 * MOST_TURN_BATCHES; i++) {
        struct round *round = &rounds->items[i % rounds->count];
        size_t side = i / rounds->count % 2, batch = i / rounds->count / 2;
        round->batches = MOST_TURN_BATCHES;
        round->seconds[side][batch] = round->own[side][batch] = exp(draw(random)) * (side == HEAD ? ratio : 1);
    }
}

static struct pair pair_of(const struct rounds *rounds, bool sliced) {
    struct pair pair;
    assert_true(rounds_pair(&pair, rounds, HEAD, BASE, sliced));
    return pair;
}

static double rms_error(noise *draw) {
    static struct rounds rounds;
    struct random random = {5};
    double squares = 0;
    for (int i = 0; i < TRIALS; i++) {
        simulate(&rounds, &random, draw, 1.01);
        squares += pow(pair_of(&rounds, false).usual - log(1.01), 2);
    }
    return sqrt(squares / TRIALS);
}

/* The ratio of the means would be off by 1.2% and 4%. */
TEST(the_ratio_is_close_under_either_sort_of_noise) {
    assert_true(rms_error(over_a_floor) < 0.004);
    assert_true(rms_error(under_a_neighbour) < 0.012);
}

TEST(swapping_the_sides_only_changes_the_signs) {
    static struct rounds rounds;
    struct random random = {6};
    for (int i = 0; i < TRIALS; i++) {
        bool sliced = i % 5 == 0;
        simulate(&rounds, &random, under_a_neighbour, 1.03);
        rounds.count = 1 + (size_t)i % 6;
        for (size_t j = 0; j < rounds.count; j++) rounds.items[j].sliced = sliced;
        struct pair pair = pair_of(&rounds, sliced), swapped;
        assert_true(rounds_pair(&swapped, &rounds, BASE, HEAD, sliced));
        assert_true(fabs(pair.usual + swapped.usual) < 1e-7 && fabs(pair.mean + swapped.mean) < 1e-12);
        assert_true(pair.weight > 0 && pair.weight == swapped.weight);
    }
}

TEST(time_lost_to_other_programs_is_in_the_time_but_not_in_the_ratios) {
    static struct rounds rounds = {{{{[BASE] = {3}, [HEAD] = {9}}, {{2}, {2}}, 1, .preempted = true}}, .count = 1};
    assert_true(pair_of(&rounds, false).usual == 0 && pair_of(&rounds, false).mean == 0);
    assert_true(rounds_seconds(&rounds, HEAD) == 9);
}

TEST(a_slow_call_is_in_the_mean_but_not_in_the_usual_ratio) {
    static struct rounds rounds = {{{.own = {{1, 1, 1, 1}, {1, 1, 1, 1}}, .batches = 4},
                                    {.own = {[HEAD] = {1, 9, 1, 1}, [BASE] = {1, 1, 1, 1}}, .batches = 4}},
                                   .count = 2};
    struct pair pair = pair_of(&rounds, false);
    assert_true(fabs(pair.usual) < 1e-6 && pair.mean == log(2) && pair.batches == 8);
    assert_true(pair.costs[HEAD].spikes[0] == 8 && pair.costs[HEAD].spikes[1] == 0 && !pair.costs[BASE].spikes[0]);
}

TEST(sliced_rounds_give_a_pair_of_their_own_and_no_time) {
    static struct rounds rounds = {
        {{{{8}, {8}}, {[HEAD] = {4}, [BASE] = {2}}, 1, .sliced = true}, {{{3}, {3}}, {{3}, {3}}, .batches = 1}},
        .count = 2};
    struct pair pair;
    assert_true(pair_of(&rounds, true).usual == log(2) && pair_of(&rounds, false).usual == 0);
    assert_true(rounds_seconds(&rounds, HEAD) == 3);
    rounds.count = 1;
    assert_true(rounds_seconds(&rounds, HEAD) == 0 && !rounds_pair(&pair, &rounds, HEAD, BASE, false));
}

/* Each side is twice as slow in a phase of its own, the machine slows down throughout, and first batches are cold. */
TEST(code_that_moves_is_compared_over_all_phases) {
    static struct rounds rounds = {.count = (size_t)3 * CODE_PHASES, .code_moves = true};
    for (size_t i = 0; i < rounds.count; i++) {
        double machine = 1 + 0.1 * (double)i, head = 1.03 * machine * (i % CODE_PHASES < 3 ? 2 : 1);
        double base = machine * (i % CODE_PHASES > 0 ? 2 : 1);
        rounds.items[i] = (struct round){.own = {[HEAD] = {3 * head, head}, [BASE] = {2 * base, base}}, .batches = 2};
    }
    assert_true(fabs(pair_of(&rounds, false).usual - log(1.03)) < 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ratio_is_close_under_either_sort_of_noise),
        cmocka_unit_test(swapping_the_sides_only_changes_the_signs),
        cmocka_unit_test(time_lost_to_other_programs_is_in_the_time_but_not_in_the_ratios),
        cmocka_unit_test(a_slow_call_is_in_the_mean_but_not_in_the_usual_ratio),
        cmocka_unit_test(sliced_rounds_give_a_pair_of_their_own_and_no_time),
        cmocka_unit_test(code_that_moves_is_compared_over_all_phases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
