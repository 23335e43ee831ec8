/* Places and heats, on seeded simulated samples. No process starts and no clock is read. */
#include "harness/measure/ranking.h"

#include "tests/unit/test.h"

#include <math.h>

static const double THRESHOLD = 0.005, TURN_SECONDS = 0.01;

struct simulation {
    const double *costs;
    size_t count;
    double noise; /* of a sample's logarithm */
    size_t width;
    size_t fails, fails_at; /* that variant is removed after so many trials, unless that is 0 */

    struct placing *placings;
    size_t trials[MOST_VARIANTS], widest;
};

static double normal(struct random *random) {
    return sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
}

/* The machine's speed differs from trial to trial far more than the variants do. */
static void take_trial(struct simulation *sim, struct ranking *ranking, struct trial *trial) {
    SCRATCH_ARENA(arena);
    const struct heat *heat = ranking_heat(ranking);
    double machine = exp(0.2 * normal(&trial->random));
    struct error err;
    trial->count = heat->count;
    trial->seconds = TURN_SECONDS * (double)heat->count;
    for (size_t i = 0; i < heat->count; i++) {
        double value = machine * sim->costs[heat->variants[i]] * exp(sim->noise * normal(&trial->random));
        trial->samples[i] = (struct sample){trial, .index = i};
        case_add_metric(&arena, &trial->samples[i].result, MEASURED_TIME, &value, 1);
        sim->trials[heat->variants[i]]++;
    }
    if (heat->count > sim->widest) sim->widest = heat->count;
    assert_ok(ranking_add(ranking, trial, &err), &err);
}

static void simulate(struct arena *arena, struct simulation *sim, unsigned seed) {
    struct ranking_rules rules = {THRESHOLD, 10, sim->width ? sim->width : MOST_SIDES};
    struct ranking *ranking = ranking_new(arena, sim->count, rules);
    struct trial *trial = arena_alloc(arena, 1, sizeof *trial);
    double left = rules.seconds * (double)sim->count;
    trial->random = random_from_text(arena_printf(arena, "%u", seed));
    while (ranking_next_heat(ranking, left))
        while (ranking_heat(ranking)->count) {
            take_trial(sim, ranking, trial);
            left -= trial->seconds;
            if (++trial->number == sim->fails_at) ranking_remove(ranking, sim->fails);
        }
    sim->placings = places_assign(arena, ranking_places(ranking));
}

static bool has_true_places(const struct simulation *sim) {
    for (size_t i = 0; i < sim->count; i++) {
        size_t better = 0;
        for (size_t j = 0; j < sim->count; j++) better += sim->costs[j] < sim->costs[i];
        if (sim->placings[i].rank.place != better + 1) return false;
    }
    return true;
}

TEST(eight_variants_get_their_places_and_the_equal_two_share_one) {
    static const double costs[] = {1.0612, 1.1262, 1, 1.0404, 1.0824, 1.02, 1.0612, 1.1041};
    size_t right = 0, covered = 0;
    for (unsigned seed = 0; seed < 40; seed++) {
        SCRATCH_ARENA(arena);
        struct simulation sim = {costs, ARRAY_LEN(costs), .noise = 0.004};
        simulate(&arena, &sim, seed);
        right += has_true_places(&sim) && sim.placings[0].rank.tie == TIE_SAME;
        for (size_t i = 0; i < sim.count; i++)
            covered += sim.placings[i].rank.low <= costs[i] && costs[i] <= sim.placings[i].rank.high;
    }
    assert_in_range(right, 39, 40);
    assert_in_range(covered, 8 * 40 - 5, 8 * 40);
}

TEST(equal_variants_are_seldom_separated_however_noisy) {
    static const double costs[] = {1, 1, 1, 1, 1, 1};
    size_t right = 0;
    for (unsigned seed = 0; seed < 60; seed++) {
        SCRATCH_ARENA(arena);
        struct simulation sim = {costs, ARRAY_LEN(costs), .noise = 0.1};
        simulate(&arena, &sim, seed);
        right += has_true_places(&sim) && sim.placings[0].rank.tie == TIE_UNDECIDED;
    }
    assert_in_range(right, 54, 60); /* the risk for a group is 4% */
}

TEST(a_settled_variant_drops_out_while_close_ones_go_on) {
    SCRATCH_ARENA(arena);
    static const double costs[] = {2, 1.51, 1, 1.5};
    struct simulation sim = {costs, ARRAY_LEN(costs), .noise = 0.01};
    simulate(&arena, &sim, 1);
    assert_in_range(sim.trials[0], 8, 24);
    assert_int_equal(sim.trials[2], sim.trials[0]);
    assert_true(sim.trials[1] > 2 * sim.trials[0]);
}

TEST(heats_of_any_width_give_the_same_places) {
    static const size_t widths[] = {2, 3, MOST_SIDES};
    double costs[40];
    for (size_t i = 0; i < ARRAY_LEN(costs); i++) costs[i] = pow(1.03, (double)((i * 17 + 5) % 37));
    for (size_t i = 0; i < ARRAY_LEN(widths); i++) {
        SCRATCH_ARENA(arena);
        struct simulation sim = {costs, ARRAY_LEN(costs), .noise = 0.002, .width = widths[i]};
        simulate(&arena, &sim, 1);
        assert_true(has_true_places(&sim));
        assert_int_equal(sim.widest, widths[i]);
        for (size_t j = 0; j < sim.count; j++) assert_true(fabs(sim.placings[j].rank.ratio / costs[j] - 1) < 0.01);
    }
}

TEST(the_others_are_ranked_anew_when_the_best_fails) {
    static const double costs[] = {3, 1, 2, 1.0001};
    for (size_t at = 1; at < 24; at += 11) {
        SCRATCH_ARENA(arena);
        struct simulation sim = {costs, ARRAY_LEN(costs), .noise = 0.01, .fails = 1, .fails_at = at};
        simulate(&arena, &sim, 1);
        static const size_t wanted[] = {3, 0, 2, 1};
        for (size_t i = 0; i < sim.count; i++) assert_int_equal(sim.placings[i].rank.place, wanted[i]);
        assert_true(fabs(sim.placings[0].rank.ratio - 3) < 0.1);
    }
}

static void judge(struct place_table *places, size_t head, size_t base, enum verdict verdict, double ratio) {
    places_set_verdict(places, head, base, &(struct comparison){verdict, ratio, ratio - 0.001, .high = ratio + 0.001});
}

TEST(ties_make_no_chain) {
    SCRATCH_ARENA(arena);
    struct place_table places = places_new(&arena, 3);
    judge(&places, 1, 0, VERDICT_SAME, 1.004);
    judge(&places, 2, 1, VERDICT_SAME, 1.004);
    judge(&places, 2, 0, VERDICT_SLOWER, 1.008);
    places_update(&places);
    const struct placing *placings = places_assign(&arena, &places);
    assert_int_equal(placings[1].rank.place, 1);
    assert_int_equal(placings[2].rank.place, 3);
    assert_int_equal(placings[2].close_to, 1);
}

TEST(verdicts_in_a_circle_separate_nobody) {
    SCRATCH_ARENA(arena);
    struct place_table places = places_new(&arena, 3);
    for (size_t i = 0; i < 3; i++) judge(&places, i, (i + 1) % 3, VERDICT_SLOWER, 1.01);
    places_update(&places);
    const struct placing *placings = places_assign(&arena, &places);
    for (size_t i = 0; i < 3; i++) assert_true(placings[i].rank.place == 1 && placings[i].rank.tie == TIE_UNDECIDED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_variants_get_their_places_and_the_equal_two_share_one),
        cmocka_unit_test(equal_variants_are_seldom_separated_however_noisy),
        cmocka_unit_test(a_settled_variant_drops_out_while_close_ones_go_on),
        cmocka_unit_test(heats_of_any_width_give_the_same_places),
        cmocka_unit_test(the_others_are_ranked_anew_when_the_best_fails),
        cmocka_unit_test(ties_make_no_chain),
        cmocka_unit_test(verdicts_in_a_circle_separate_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
