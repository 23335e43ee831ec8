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
    rounds->batches = MOST_TURN_BATCHES;
    for (size_t i = 0; i < rounds->count * 2 * MOST_TURN_BATCHES; i++) {
        struct round *round = &rounds->items[i % rounds->count];
        size_t side = i / rounds->count % 2, batch = i / rounds->count / 2;
        round->seconds[side][batch] = round->own[side][batch] = exp(draw(random)) * (side == HEAD ? ratio : 1);
    }
}

static double rms_error(noise *draw) {
    static struct rounds rounds;
    struct random random = {5};
    double squares = 0;
    for (int i = 0; i < TRIALS; i++) {
        simulate(&rounds, &random, draw, 1.01);
        squares += pow(rounds_log_ratio(&rounds, HEAD, BASE) - log(1.01), 2);
    }
    return sqrt(squares / TRIALS);
}

/* The ratio of the means would be off by 1.2% and 4%. */
TEST(the_ratio_is_close_under_either_sort_of_noise) {
    assert_true(rms_error(over_a_floor) < 0.004);
    assert_true(rms_error(under_a_neighbour) < 0.012);
}

TEST(swapping_the_sides_only_changes_the_sign) {
    static struct rounds rounds, swapped;
    struct random random = {6};
    for (int i = 0; i < TRIALS; i++) {
        simulate(&rounds, &random, under_a_neighbour, 1.03);
        swapped = rounds;
        swapped.count = rounds.count = 1 + (size_t)i % 6;
        for (size_t j = 0; j < 2 * rounds.count; j++) {
            memcpy(swapped.items[j / 2].own[j % 2], rounds.items[j / 2].own[1 - j % 2], sizeof rounds.items->own[0]);
            memcpy(swapped.items[j / 2].seconds[j % 2], rounds.items[j / 2].seconds[1 - j % 2],
                   sizeof rounds.items->own[0]);
        }
        assert_true(fabs(rounds_log_ratio(&rounds, HEAD, BASE) + rounds_log_ratio(&swapped, HEAD, BASE)) < 1e-12);
    }
}

TEST(time_lost_to_other_programs_is_in_the_time_but_not_in_the_ratio) {
    static struct rounds rounds = {
        .items = {{{[BASE] = {3}, [HEAD] = {9}}, {{2}, {2}}, true}}, .count = 1, .batches = 1};
    assert_true(rounds_log_ratio(&rounds, HEAD, BASE) == 0 && rounds_seconds(&rounds, HEAD) == 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ratio_is_close_under_either_sort_of_noise),
        cmocka_unit_test(swapping_the_sides_only_changes_the_sign),
        cmocka_unit_test(time_lost_to_other_programs_is_in_the_time_but_not_in_the_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
