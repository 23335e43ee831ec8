#include "harness/jobs/budget.h"
#include "tests/unit/test.h"

#include <math.h>

static struct claim wanting(double seconds) {
    return (struct claim){seconds, .least = 1, .most = INFINITY, .worth = 1};
}

static void assert_chosen(const struct claim *claims, size_t count, double left, size_t place, double expected) {
    double seconds = 0;
    assert_int_equal(budget_choose(&seconds, claims, count, left), place);
    assert_float_equal(seconds, expected, 1e-6);
}

TEST(the_first_pass_shares_half_and_passes_on_what_is_unused) {
    assert_float_equal(budget_first_pass((struct run_budget){.seconds = 100}, 10, 10), 5, 1e-6);
    assert_float_equal(budget_first_pass((struct run_budget){100, .used = 10}, 5, 10), 8, 1e-6);
    assert_float_equal(budget_first_pass((struct run_budget){100, .used = 10}, 1, 10), 10, 1e-6);
    assert_float_equal(budget_first_pass((struct run_budget){100, .used = 60}, 5, 10), 0, 1e-6);
}

TEST(a_time_that_the_budget_covers_for_all_is_given_at_once) {
    assert_float_equal(budget_first_pass((struct run_budget){100, .time = 10}, 10, 10), 10, 1e-6);
    assert_float_equal(budget_first_pass((struct run_budget){100, .time = 11}, 10, 11), 5, 1e-6);
}

TEST(a_case_without_pairs_takes_little) {
    assert_float_equal(budget_unpaired(2, 1), 0.5, 1e-6);
    assert_float_equal(budget_unpaired(10, 1), 1, 1e-6);
}

TEST(a_claim_wants_the_time_that_is_missing) {
    struct comparison open = {VERDICT_INCONCLUSIVE, 1.001,        .threshold = 0.005,
                              .pairs = 16,          .seconds = 4, .seconds_needed = 20};
    struct claim claim = budget_claim(&open, 1, true);
    assert_float_equal(claim.wanted, 17, 1e-6);
    assert_float_equal(claim.least, 3, 1e-6);
    assert_true(budget_claim(&open, 1, false).worth < claim.worth);
    open.ratio = 1.01;
    assert_true(budget_claim(&open, 1, true).worth > claim.worth);
    open.seconds_needed = 0;
    assert_true(isinf(budget_claim(&open, 1, true).wanted));
}

TEST(the_cheapest_comes_first_and_gets_a_part_of_the_spare_time) {
    struct claim claims[] = {wanting(1000), wanting(30), wanting(10)};
    assert_chosen(claims, 3, 100, 2, 30);
    assert_chosen(claims, 3, 35, 2, 10);
    claims[1].worth = 4;
    assert_chosen(claims, 3, 100, 1, 50);
    assert_chosen(claims, 3, 25, 2, 15);
}

TEST(hopeless_claims_share_what_remains) {
    struct claim claims[] = {wanting(INFINITY), wanting(1000)};
    assert_chosen(claims, 2, 100, 1, 50);
    assert_chosen(claims, 2, 1.5, 1, 1);
    assert_chosen(claims, 2, 0.5, 2, 0);
    assert_chosen(claims, 1, 100, 0, 100);
}

TEST(no_claim_gets_more_than_its_case_may_take) {
    struct claim claims[] = {wanting(10), wanting(20)};
    claims[0].most = 5;
    assert_chosen(claims, 2, 100, 1, 60);
    assert_chosen(claims, 1, 100, 0, 5);
    claims[0].most = 0.5;
    assert_chosen(claims, 1, 100, 1, 0);
}

/* Each takes all that it is given, as one that stays inconclusive does. */
TEST(a_whole_pass_keeps_to_the_time_and_serves_all_that_fit) {
    struct claim claims[] = {wanting(5), wanting(INFINITY), wanting(40), wanting(2), wanting(900), wanting(20)};
    double left = 80, seconds = 0;
    size_t count = ARRAY_LEN(claims), decided = 0;
    for (size_t next; (next = budget_choose(&seconds, claims, count, left)) < count; claims[next] = claims[--count]) {
        decided += seconds >= claims[next].wanted;
        left -= seconds;
    }
    assert_int_equal(decided, 4);
    assert_int_equal(count, 0);
    assert_float_equal(left, 0, 1e-6);
}

TEST(a_few_cases_have_their_turn_in_each_round_and_none_waits_over_100) {
    static const size_t sizes[] = {1, 3, 4, 10, 300, 301, 1000};
    for (const size_t *cases = sizes; cases < sizes + ARRAY_LEN(sizes); cases++) {
        size_t turns[1000] = {0};
        for (uint64_t round = 77; round < 177; round++) {
            size_t count = 0;
            for (size_t place = 0; place < *cases; place++) {
                count += budget_has_turn(place, *cases, round);
                turns[place] += budget_has_turn(place, *cases, round);
            }
            assert_in_range(count, *cases <= 3 ? *cases : 2, *cases <= 300 ? 3 : *cases / 100 + 1);
        }
        for (size_t place = 0; place < *cases; place++) assert_true(turns[place] > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_cases_have_their_turn_in_each_round_and_none_waits_over_100),
        cmocka_unit_test(the_first_pass_shares_half_and_passes_on_what_is_unused),
        cmocka_unit_test(a_time_that_the_budget_covers_for_all_is_given_at_once),
        cmocka_unit_test(a_case_without_pairs_takes_little),
        cmocka_unit_test(a_claim_wants_the_time_that_is_missing),
        cmocka_unit_test(the_cheapest_comes_first_and_gets_a_part_of_the_spare_time),
        cmocka_unit_test(hopeless_claims_share_what_remains),
        cmocka_unit_test(no_claim_gets_more_than_its_case_may_take),
        cmocka_unit_test(a_whole_pass_keeps_to_the_time_and_serves_all_that_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
