#include "base/process.h"

#include "tests/unit/test.h"

static struct command shell(struct arena *arena, const char *script) {
    return (struct command){.argv = STRINGS(arena, "sh", "-c", script)};
}

TEST(output_is_whole_and_the_log_keeps_both_ends) {
    struct arena arena = {0};
    struct command_result result;
    struct error err;
    struct command command = shell(&arena, "seq 100000; seq 100000 >&2");
    command.keep_stdout = true;
    assert_ok(command_run(&arena, &result, &command, &err), &err);
    assert_int_equal(result.output_length, 588895);
    assert_true(text_starts(result.log, "1\n2\n") && text_ends(result.log, "99999\n100000"));
    assert_contains(result.log, "[...]");
    arena_free(&arena);
}

TEST(a_nul_in_the_log_hides_nothing) {
    struct arena arena = {0};
    struct command_result result;
    struct error err;
    struct command command = shell(&arena, "printf 'before\\0after'; exit 4");
    assert_false(command_run(&arena, &result, &command, &err));
    assert_int_equal(result.exit_code, 4);
    assert_string_equal(result.log, "before after");
    arena_free(&arena);
}

TEST(the_last_change_to_a_variable_wins) {
    struct arena arena = {0};
    struct command_result result;
    struct error err;
    struct command command = shell(&arena, "echo $A ${B-unset} $BB");
    setenv("B", "inherited", 1);
    setenv("BB", "kept", 1);
    command.env = STRINGS(&arena, "A=1", "B=2", "A=3=4", "B");
    assert_ok(command_run(&arena, &result, &command, &err), &err);
    assert_string_equal(result.log, "3=4 unset kept");
    arena_free(&arena);
}

TEST(a_timeout_ends_a_program_that_never_stops_printing) {
    for (int keep = 0; keep < 2; keep++) {
        struct arena arena = {0};
        struct command_result result;
        struct error err;
        struct command command = {STRINGS(&arena, "yes"), .timeout = 0.02, .keep_stdout = keep};
        assert_false(command_run(&arena, &result, &command, &err));
        assert_contains(err.cause, "was stopped after 0.02 s");
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_is_whole_and_the_log_keeps_both_ends),
        cmocka_unit_test(a_nul_in_the_log_hides_nothing),
        cmocka_unit_test(the_last_change_to_a_variable_wins),
        cmocka_unit_test(a_timeout_ends_a_program_that_never_stops_printing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
