#include "results/runfile/run.h"
#include "results/store/parts.h"

#include "tests/unit/store/new_store.h"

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
    case_add_metric(&arena, &result, (struct metric_def){"time", .unit = "s"}, (double[]){1, 2, 3}, 3);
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
    assert_false(store_open(&arena, &older, folder, STORE_WRITABLE, &err));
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
        test_with_store(measured_cases_are_those_of_clean_runs_on_that_machine),
        test_with_store(a_run_that_fails_half_way_leaves_nothing),
        test_with_store(a_migration_runs_once_and_keeps_the_runs),
        test_with_store(a_failed_migration_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
