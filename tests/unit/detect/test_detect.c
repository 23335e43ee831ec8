#include "results/detect/detect.h"

#include "base/random.h"
#include "tests/unit/test.h"

#include <float.h>
#include <math.h>

enum { LONGEST = 8000, TRIALS = 40 };

/* A history of `count` values, multiplied by `factor` from `start` up to `end`. */
struct story {
    const char *name;
    size_t count;
    double noise;
    size_t start, end;
    double factor;
    size_t steps;       /* to be found: the start, then the end */
    double memory;      /* the noise's lag-1 correlation */
    double odd, stray;  /* the share `odd` of the values before the last is multiplied by `stray` */
    double later_noise; /* added in the second half */
};

static double gauss(struct random *random) {
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

static const double *tell(const struct story *story, struct random *random) {
    static double values[LONGEST];
    double level = pow(10, 9 * random_unit(random) - 8), wander = gauss(random);
    for (size_t i = 0; i < story->count; i++) {
        wander = story->memory * wander + sqrt(1 - story->memory * story->memory) * gauss(random);
        values[i] = level * exp(wander * (story->noise + (2 * i >= story->count ? story->later_noise : 0)));
        if (random_unit(random) < story->odd && i + 1 < story->count) values[i] *= story->stray;
        if (i >= story->start && i < story->end) values[i] *= story->factor;
    }
    return values;
}

static bool is_told_right(const struct story *story, const double *values) {
    struct arena arena = {0};
    struct level_step *steps = NULL;
    bool right = detect_steps(&arena, &steps, values, story->count) == story->steps;
    for (size_t i = 0; right && i < story->steps; i++) {
        double truth = i ? -log(story->factor) : log(story->factor);
        right = fabs((double)steps[i].index - (double)(i ? story->end : story->start)) <= 5 &&
                fabs(log(steps[i].after / steps[i].before) / truth - 1) < 0.4;
    }
    arena_free(&arena);
    return right;
}

TEST(steps_are_found_and_noise_is_not) {
    static const struct story stories[] = {
        {"flat", 200, .noise = 0.01},
        {"short and flat", 12, .noise = 0.01},
        {"very noisy", 200, .noise = 0.2},
        {"spikes", 200, 0.01, .odd = 0.03, .stray = 1.3},
        {"two modes", 200, 0.01, .odd = 0.3, .stray = 1.08},
        {"wandering", 200, 0.01, .memory = 0.7},
        {"noisier later", 200, 0.003, .later_noise = 0.03},
        {"too small to matter", 200, 0.0001, 100, 200, .factor = 1.003},
        {"too new to confirm", 200, 0.01, 196, 200, .factor = 1.2},
        {"a blip in a long series", LONGEST, 0.001, 500, 510, .factor = 1.1},
        {"the shortest", 10, 0.002, 5, 10, 1.1, .steps = 1},
        {"1% on a quiet machine", 30, 0.002, 20, 30, 1.01, .steps = 1},
        {"exact", 30, 0, 25, 30, 1.01, .steps = 1},
        {"faster", 200, 0.01, 60, 200, 0.975, .steps = 1},
        {"among spikes", 200, 0.01, 60, 200, 1.025, 1, .odd = 0.03, .stray = 1.3},
        {"among two modes", 200, 0.01, 60, 200, 1.2, 1, .odd = 0.3, .stray = 1.08},
        {"in much noise", 200, 0.1, 100, 200, 1.5, .steps = 1},
        {"just confirmed", 200, 0.01, 195, 200, 1.1, .steps = 1},
        {"reverted", 1000, 0.01, 80, 87, 1.2, .steps = 2},
    };
    struct random random = {1};
    for (const struct story *story = stories; story < stories + ARRAY_LEN(stories); story++) {
        int trials = story->count > 200 ? TRIALS / 10 : TRIALS, wrong = 0;
        for (int i = 0; i < trials; i++) wrong += !is_told_right(story, tell(story, &random));
        if (wrong > trials / 20) fail_msg("%s: %d of %d wrong", story->name, wrong, trials);
    }
}

TEST(a_large_step_hides_no_later_small_one) {
    struct arena arena = {0};
    struct random random = {2};
    struct level_step *steps = NULL;
    double values[90];
    for (size_t i = 0; i < 90; i++) values[i] = (i < 30 ? 100 : i < 60 ? 1 : 1.02) * exp(0.002 * gauss(&random));
    assert_int_equal(detect_steps(&arena, &steps, values, 90), 2);
    assert_int_equal(steps[1].index, 60);
    arena_free(&arena);
}

TEST(a_steady_drift_is_reported) {
    struct arena arena = {0};
    struct random random = {3};
    struct level_step *steps = NULL;
    double values[200];
    for (int noise = 0; noise < 3; noise++) {
        for (int i = 0; i < 200; i++) values[i] = exp(0.0005 * i + 0.002 * noise * noise * gauss(&random));
        assert_true(detect_steps(&arena, &steps, values, 200) > 0);
        assert_true(steps[0].after > steps[0].before);
    }
    arena_free(&arena);
}

TEST(levels_may_be_zero_negative_or_extreme) {
    static const double levels[][2] = {{0, 4}, {4, 0}, {-3, -3.1}, {-1, 1}, {1e-300, DBL_MAX}, {-DBL_MAX, DBL_MAX}};
    struct arena arena = {0};
    struct level_step *steps = NULL;
    double values[30];
    for (size_t row = 0; row < ARRAY_LEN(levels); row++) {
        for (size_t i = 0; i < 30; i++) values[i] = levels[row][i >= 12];
        assert_int_equal(detect_steps(&arena, &steps, values, 12), 0);
        assert_int_equal(detect_steps(&arena, &steps, values, 30), 1);
        assert_true(steps[0].index == 12 && steps[0].before == levels[row][0] && steps[0].after == levels[row][1]);
    }
    arena_free(&arena);
}

TEST(any_values_give_ordered_steps_of_five_points_or_more) {
    static const double pool[] = {1, 1.01, 2, 1e-9, DBL_MAX, DBL_TRUE_MIN, 0, -1, -DBL_MAX};
    struct random random = {4};
    size_t total = 0;
    for (int trial = 0; trial < 400; trial++) {
        struct arena arena = {0};
        struct level_step *steps = NULL, step = {0};
        size_t count = random_below(&random, 120), kinds = 1 + random_below(&random, ARRAY_LEN(pool)), last = 0;
        double *values = arena_alloc(&arena, count, sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i] = i && random_below(&random, 8) ? values[i - 1] : pool[random_below(&random, kinds)];
        size_t found = detect_steps(&arena, &steps, values, count);
        for (size_t i = 0; i < found; last = steps[i++].index)
            assert_true(steps[i].index >= last + 5 && steps[i].index + 5 <= count && isfinite(steps[i].after));
        if (detect_provisional(&step, values, count, last)) assert_in_range(step.index, last + 5, count - 1);
        total += found;
        arena_free(&arena);
    }
    assert_true(total > 400);
}

TEST(the_newest_points_get_a_provisional_verdict) {
    static const struct story stories[] = {
        {"flat", 100, .noise = 0.01},
        {"short and flat", 10, .noise = 0.01},
        {"two modes", 100, 0.01, .odd = 0.3, .stray = 1.08},
        {"known to spike", 100, 0.01, 99, 100, 1.3, .odd = 0.1, .stray = 1.3},
        {"over already", 100, 0.01, 97, 99, .factor = 1.3},
        {"the newest", 100, 0.01, 99, 100, 1.1, .steps = 1},
        {"the newest of few", 6, 0.005, 5, 6, 1.3, .steps = 1},
        {"exact", 20, 0, 19, 20, 1.01, .steps = 1},
        {"three faster", 300, 0.01, 297, 300, 0.93, .steps = 1},
        {"four among spikes", 100, 0.01, 96, 100, 1.1, 1, .odd = 0.01, .stray = 1.3},
    };
    struct random random = {5};
    for (const struct story *story = stories; story < stories + ARRAY_LEN(stories); story++) {
        int wrong = 0;
        for (int i = 0; i < TRIALS; i++) {
            struct level_step step = {0};
            bool found = detect_provisional(&step, tell(story, &random), story->count, 0);
            wrong += story->steps ? !found || step.index != story->start : found;
        }
        if (wrong > TRIALS / 20) fail_msg("%s: %d of %d wrong", story->name, wrong, TRIALS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_are_found_and_noise_is_not),
        cmocka_unit_test(a_large_step_hides_no_later_small_one),
        cmocka_unit_test(a_steady_drift_is_reported),
        cmocka_unit_test(levels_may_be_zero_negative_or_extreme),
        cmocka_unit_test(any_values_give_ordered_steps_of_five_points_or_more),
        cmocka_unit_test(the_newest_points_get_a_provisional_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
