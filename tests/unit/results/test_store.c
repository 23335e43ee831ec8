#include "base/file.h"
#include "results/changes/changes.h"
#include "results/changes/compare.h"
#include "results/runfile/run.h"
#include "results/store/schema.h"
#include "results/store/sql.h"

#include "tests/unit/test.h"

static struct arena arena;
static struct error err;
static struct store *store;
static char *folder;

static int open_new_store(void **state) {
    (void)state;
    folder = mkdtemp(arena_strdup(&arena, P_tmpdir "/plumbline-store-XXXXXX"));
    return !folder || !store_open(&store, folder, &err);
}

static int remove_store(void **state) {
    (void)state;
    store_close(store);
    bool removed = file_remove_tree(folder, &err);
    arena_free(&arena);
    return !removed;
}

static int64_t number(const char *sql) {
    int64_t result = 0;
    assert_ok(sql_run(store, &result, sql, NULL, &err), &err);
    return result;
}

/* A run with one case, which has a time whatever its status. */
static bool add(const char *id, const char *machine, struct run_commit commit, const char *case_id,
                enum case_status status) {
    enum store_outcome outcome = STORE_CONFLICT;
    struct case_result result = {.id = case_id, .status = status};
    case_add_metric(&arena, &result, "time", "s", (double[]){1, 2, 3}, 3);
    struct run run = {id, "p", machine, .commit = commit, .cases = &result, .case_count = 1};
    const char *text = run_format(&arena, &run);
    return store_add_run(store, &outcome, text, strlen(text), &err) && outcome == STORE_ADDED;
}

TEST(measured_cases_are_those_of_clean_runs_on_that_machine) {
    struct run_commit clean = {.id = "c"};
    struct strings ids;
    assert_true(add("1", "m", clean, "b", CASE_OK) && add("2", "m", clean, "b", CASE_OK));
    assert_true(add("3", "m", clean, "Z", CASE_CRASHED) && add("4", "m", clean, "skipped", CASE_SKIPPED));
    assert_true(add("5", "m", (struct run_commit){.id = "c", .dirty = true}, "dirty", CASE_OK));
    assert_true(add("6", "m", (struct run_commit){.id = "d"}, "later", CASE_OK));
    assert_true(add("7", "other", clean, "elsewhere", CASE_OK));
    assert_ok(store_measured_cases(store, &arena, &ids, "p", "m", "c", &err), &err);
    assert_string_equal(strings_join(&arena, ids, " "), "Z b");
    assert_ok(store_measured_cases(store, &arena, &ids, "q", "m", "c", &err), &err);
    assert_int_equal(ids.count, 0);
}

TEST(a_run_that_fails_half_way_leaves_nothing) {
    const char *trap = "CREATE TRIGGER trap BEFORE INSERT ON results BEGIN SELECT raise(ABORT, 'no room'); END";
    assert_ok(sql_script(store, trap, &err), &err);
    assert_false(add("1", "m", (struct run_commit){0}, "a", CASE_OK));
    assert_int_equal(err.kind, ERR_SYSTEM);
    assert_contains(err.cause, "no room");
    assert_int_equal(number("SELECT count(*) FROM runs"), 0);
    assert_ok(sql_script(store, "DROP TRIGGER trap", &err), &err);
    assert_true(add("1", "m", (struct run_commit){0}, "a", CASE_OK));
}

/* Commit `number` of main, or of a branch off `parent`, with one case of the suite "s". */
static void add_value(int number, const char *parent, const char *case_id, double value) {
    enum store_outcome outcome;
    struct case_result result = {.id = case_id};
    double noisy = value * (1 + 0.002 * (number * 7 % 5 - 2));
    case_add_metric(&arena, &result, "time", "s", &noisy, 1);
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
    assert_ok(store_take_new_changes(store, &arena, &changes, &err), &err);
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
    assert_ok(store_analyse(store, &err), &err);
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
    struct compared *compared = NULL;
    size_t count = 0;
    assert_ok(store_compare(store, &arena, &compared, &count, &(struct compare_query){.commit = commit}, &err), &err);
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

static struct strings migrations_and(struct strings more) {
    struct strings all = {0};
    strings_extend(&arena, &all, schema_migrations());
    strings_extend(&arena, &all, more);
    return all;
}

TEST(a_migration_runs_once_and_keeps_the_runs) {
    struct strings longer = migrations_and(STRINGS(&arena, "ALTER TABLE runs ADD COLUMN extra DEFAULT 7"));
    assert_true(add("1", "m", (struct run_commit){0}, "a", CASE_OK));
    assert_ok(schema_migrate(store, longer, &err), &err);
    assert_ok(schema_migrate(store, longer, &err), &err);
    assert_int_equal(number("SELECT extra FROM runs"), 7);
    assert_int_equal(number("PRAGMA user_version"), longer.count);

    struct store *older = NULL;
    assert_false(store_open(&older, folder, &err));
    assert_int_equal(err.kind, ERR_INPUT);
    assert_contains(err.cause, "newer Plumbline");
}

TEST(a_failed_migration_changes_nothing) {
    assert_false(schema_migrate(store, migrations_and(STRINGS(&arena, "CREATE TABLE extra (a)", "NONSENSE")), &err));
    assert_int_equal(number("PRAGMA user_version"), schema_migrations().count);
    assert_int_equal(number("SELECT count(*) FROM sqlite_master WHERE name = 'extra'"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(measured_cases_are_those_of_clean_runs_on_that_machine, open_new_store,
                                        remove_store),
        cmocka_unit_test_setup_teardown(a_run_that_fails_half_way_leaves_nothing, open_new_store, remove_store),
        cmocka_unit_test_setup_teardown(a_change_is_new_when_it_appears_and_when_it_is_confirmed, open_new_store,
                                        remove_store),
        cmocka_unit_test_setup_teardown(a_branch_is_compared_with_the_nearest_run_before_its_merge_base, open_new_store,
                                        remove_store),
        cmocka_unit_test_setup_teardown(a_migration_runs_once_and_keeps_the_runs, open_new_store, remove_store),
        cmocka_unit_test_setup_teardown(a_failed_migration_changes_nothing, open_new_store, remove_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
