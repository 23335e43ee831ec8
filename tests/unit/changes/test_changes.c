#include "results/changes/changes.h"
#include "results/changes/compare.h"

#include "tests/unit/store/new_store.h"

/* Commit `number` of main, or of a branch off `parent`, with one case of the suite "s". */
static void add_value(int number, const char *parent, const char *case_id, double value) {
    enum store_outcome outcome;
    struct case_result result = {.id = case_id};
    double noisy = value * (1 + 0.002 * (number * 7 % 5 - 2));
    case_add_metric(&arena, &result, (struct metric_def){"time", .unit = "s"}, &noisy, 1);
    const char *id = arena_printf(&arena, "c%d", number);
    struct run run = {id, "p", "m", .cases = &result, .case_count = 1};
    run.commit = (struct run_commit){id, STRINGS(&arena, parent ? parent : arena_printf(&arena, "c%d", number - 1)),
                                     .branch = parent ? "side" : "main", .depth = parent ? 0 : number + 2};
    const char *text = run_format(&arena, &run);
    assert_ok(store_add_run(store, &outcome, text, strlen(text), &err), &err);
}

static const char *take_news(void) {
    struct changes changes;
    struct strings told = {0};
    assert_ok(changes_take_new(store, &arena, &changes, &err), &err);
    for (size_t i = 0; i < changes.count; i++)
        strings_push(&arena, &told,
                     arena_printf(&arena, "%s%s", changes.items[i].commit, changes.items[i].provisional ? "?" : ""));
    return strings_join(&arena, told, " ");
}

TEST(a_change_is_new_when_it_appears_and_when_it_is_confirmed) {
    assert_ok(store_begin_batch(store, &err), &err);
    for (int i = 0; i < 20; i++) add_value(i, NULL, "s/k", 1);
    assert_string_equal(take_news(), "");
    add_value(21, NULL, "s/k", 2);
    assert_ok(changes_analyse(store, &err), &err);
    add_value(22, NULL, "s/k", 2);
    assert_string_equal(take_news(), "c21?");
    for (int i = 23; i < 45; i++) add_value(i, NULL, "s/k", 2);
    assert_string_equal(take_news(), "c21");
    add_value(20, NULL, "s/k", 2);
    assert_string_equal(take_news(), "");
    struct record rename = {RECORD_RENAME, .project = "p", .case_id = "s", .to = "t"};
    assert_ok(store_make_record(store, &arena, &rename, &err), &err);
    assert_string_equal(take_news(), "");
}

static const struct run *compared_with_base(const char *commit) {
    struct stored_comparison *compared = NULL;
    size_t count = 0;
    assert_ok(compare_with_base(store, &arena, &compared, &count, &(struct compare_query){.commit = commit}, &err),
              &err);
    assert_int_equal(count, 1);
    return &compared->run;
}

TEST(a_branch_is_compared_with_the_nearest_run_before_its_merge_base) {
    assert_ok(store_begin_batch(store, &err), &err);
    for (int i = 0; i < 30; i++)
        if (i != 15) add_value(i, NULL, "s/k", i < 20 ? 1 : 2);
    add_value(50, "c15", "s/k", 1.2);
    add_value(51, "c15", "s/k", 1);
    add_value(52, "c15", "s/new", 1);
    const struct comparison *slower = compared_with_base("c50")->cases[0].comparison;
    assert_int_equal(slower->verdict, VERDICT_SLOWER);
    assert_string_equal(slower->base_commit, "c14");
    assert_true(slower->low < 1.2 && slower->high > 1.2);
    assert_false(verdict_is_change(compared_with_base("c51")->cases[0].comparison->verdict));
    const struct run *other = compared_with_base("c52");
    assert_int_equal(other->cases[0].comparison->verdict, VERDICT_INCOMPARABLE);
    assert_string_equal(strings_join(&arena, other->vanished, " "), "s/k");
    assert_int_equal(compared_with_base("c20")->cases[0].comparison->verdict, VERDICT_SLOWER);
    assert_false(verdict_is_change(compared_with_base("c21")->cases[0].comparison->verdict));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_with_store(a_change_is_new_when_it_appears_and_when_it_is_confirmed),
        test_with_store(a_branch_is_compared_with_the_nearest_run_before_its_merge_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
