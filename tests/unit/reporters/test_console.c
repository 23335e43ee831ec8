#include "reporters/console.h"
#include "reporters/progress.h"
#include "reporters/terminal.h"

#include "tests/unit/test.h"

#include <locale.h>

static struct strings print_table(struct arena *arena, const struct case_result *cases, size_t count) {
    char *text = NULL;
    size_t length = 0;
    struct table table = table_open(open_memstream(&text, &length));
    for (size_t i = 0; i < count; i++) table_fit(&table, cases[i].id);
    table_print_header(&table);
    for (size_t i = 0; i < count; i++) table_print_row(&table, &cases[i]);
    fclose(table.stream);
    return strings_split(arena, arena_own(arena, text, free), "\n");
}

static int column_of(struct arena *arena, const char *line, const char *part) {
    assert_contains(line, part);
    return terminal_width_of(arena_strndup(arena, line, (size_t)(strstr(line, part) - line)));
}

TEST(columns_line_up_whatever_the_ids_and_units) {
    struct arena arena = {0};
    struct case_result cases[] = {{.id = "s/畳み込み", .checked = true},
                                  {.id = arena_printf(&arena, "s/%099d", 0)},
                                  {.id = "s/f", .status = CASE_WRONG, .message = "one\ntwo"}};
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    case_add_metric(&arena, &cases[0], "time", "s", (double[]){1.98e-3, 2e-3, 2.04e-3}, 3);
    case_add_metric(&arena, &cases[1], "time", "s", (double[]){3.5}, 1);
    struct strings lines = print_table(&arena, cases, ARRAY_LEN(cases));
    assert_int_equal(lines.count, 7);
    int status = column_of(&arena, lines.items[0], "status");
    assert_int_equal(column_of(&arena, lines.items[1], "ok"), status);
    assert_int_equal(column_of(&arena, lines.items[3], "unchecked"), status);
    assert_int_equal(column_of(&arena, lines.items[4], "wrong"), status);
    assert_int_equal(column_of(&arena, lines.items[1], "2.00 ms"), column_of(&arena, lines.items[3], "3.50 s"));
    assert_contains(lines.items[1], " 1.0% ");
    assert_string_equal(lines.items[6], "    two");
    arena_free(&arena);
}

TEST(the_time_left_starts_from_the_budget_and_learns) {
    struct progress progress = {.count = 10, .budget = 1, .case_start = 100};
    assert_float_equal(progress_time_left(&progress, 100.25), 9.75, 1e-6);
    assert_float_equal(progress_time_left(&progress, 200), 9, 1e-6);
    progress = (struct progress){.index = 3, .count = 10, .later = 10, .finished = 3, .spent = 11, .budget = 1};
    assert_float_equal(progress_time_left(&progress, 0), 3 * 17, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_line_up_whatever_the_ids_and_units),
        cmocka_unit_test(the_time_left_starts_from_the_budget_and_learns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
