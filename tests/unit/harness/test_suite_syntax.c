#include "base/file.h"
#include "harness/kinds/kinds.h"
#include "harness/suite/scope.h"
#include "harness/suite/template.h"
#include "tests/unit/harness/mutate.h"

#include "tests/unit/test.h"

#include <math.h>

static struct scope scope_in(struct arena *arena) {
    static const struct suite suite = {.folder = "/suite"};
    static const struct toml_node kernel;
    static struct param params[] = {
        {"n", "6", 6, .is_number = true}, {"odd", .text = "{n}"}, {"t", .text = "float16"}, {"threads", .text = "all"}};
    return (struct scope){arena, &suite, &kernel, &kernel, "k", .point = {params, ARRAY_LEN(params)}, .cores = 4};
}

TEST(known_expressions) {
    static const struct {
        const char *text;
        long double value;
    } rows[] = {{"2 * n^3", 432},
                {"2**3**2", 512},
                {"-2^2", -4},
                {"2^-1", 0.5},
                {"n - 2 - 1", 3},
                {"n / 2 / 3", 1},
                {"-7 // 2", -4},
                {"-7 % 3", 2},
                {" {n}*threads ", 24},
                {"min(n, 3, 4) + max(1, .5)", 4},
                {"ceil(n / 4) * floor(2.5)", 4},
                {"log2(1024) + sqrt(9)", 13},
                {"sizeof(t) + sizeof(int64)", 10},
                {"2^64 - 1", UINT64_MAX},
                {"", NAN},
                {"2n", NAN},
                {"1,5", NAN},
                {"(1", NAN},
                {"t", NAN},
                {"min(sqrt(-1), 1)", NAN},
                {"1e9999", NAN},
                {"n % 0", NAN},
                {"sqrt(1, 2)", NAN},
                {"inf", NAN}};
    struct arena arena = {0};
    struct scope scope = scope_in(&arena);
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct error err;
        long double value = 0;
        bool ok = expression_evaluate(&scope, &value, rows[i].text, &err);
        if (ok ? value != rows[i].value : !isnan(rows[i].value)) fail_msg("\"%s\" gave %Lg", rows[i].text, value);
    }
    arena_free(&arena);
}

/* A sum of products, with parentheses only where they are needed. */
static const char *invent_sum(struct arena *arena, struct random *random, int depth, long double *sum) {
    struct text text = {0};
    *sum = 0;
    for (uint64_t terms = 1 + random_below(random, 3); terms; terms--) {
        long double product = random_below(random, 2) ? 1 : -1;
        text_printf(&text, product > 0 ? "+" : " - ");
        for (uint64_t factors = 1 + random_below(random, 2); factors; factors--) {
            long double factor = (long double)random_below(random, 7);
            if (depth && random_below(random, 2))
                text_printf(&text, "(%s)", invent_sum(arena, random, depth - 1, &factor));
            else
                text_printf(&text, factor == 6 ? "n" : "%.0Lf", factor);
            if (factors > 1) text_printf(&text, "*");
            product *= factor;
        }
        *sum += product;
    }
    return text_finish(&text, arena);
}

TEST(invented_expressions_have_their_value_and_damaged_ones_are_finite_or_refused) {
    struct random random = {3};
    for (int round = 0; round < 3000; round++) {
        struct arena arena = {0};
        struct scope scope = scope_in(&arena);
        struct error err;
        long double expected = 0, value = 0;
        const char *text = invent_sum(&arena, &random, 2, &expected);
        assert_ok(expression_evaluate(&scope, &value, text, &err), &err);
        if (value != expected) fail_msg("\"%s\" gave %Lg", text, value);
        text = mutate_text(&arena, &random, "min(n // 2, 1e9^{n}) % sizeof(t) / -log2(.5)");
        assert_true(expression_evaluate(&scope, &value, text, &err) ? isfinite(value) : err.kind == ERR_INPUT);
        arena_free(&arena);
    }
}

TEST(placeholders_are_filled_once_in_any_order) {
    static const char *const pieces[][2] = {
        {"{n}", "6"},          {"{odd}", "{n}"},       {"{threads}", "4"}, {"{kernel}", "k"},
        {"{suite}", "/suite"}, {"{out}", "/{repo}"},   {"{repo}", "/%s"},  {"{commit}", ""},
        {"{{n}}", "{n}"},      {"${HOME}", "${HOME}"}, {"{}", "{}"},       {"{1}", "{1}"},
        {"{ n }", "{ n }"},    {"$ ", "$ "},           {"{n ", "{n "},     {"%n", "%n"}};
    struct random random = {4};
    for (int round = 0; round < 2000; round++) {
        struct arena arena = {0};
        struct scope scope = scope_in(&arena);
        struct error err;
        const char *text = "", *expected = "", *marked = NULL;
        for (int i = 0; i < 4; i++) {
            const char *const *piece = pieces[random_below(&random, ARRAY_LEN(pieces))];
            text = arena_printf(&arena, "%s%s", text, piece[0]);
            expected = arena_printf(&arena, "%s%s", expected, piece[1]);
        }
        assert_ok(template_expand(&scope, &marked, text, false, &err), &err);
        assert_string_equal(template_resolve(&arena, marked, &(struct places){"/%s", "", "/{repo}"}), expected);
        assert_true(template_expand(&scope, &marked, mutate_text(&arena, &random, text), true, &err) ||
                    err.kind == ERR_INPUT);
        arena_free(&arena);
    }
}

static const char SUITE[] = "name = 's'\nreturns = 'int8'\nprepare = ['make', '{repo}']\nenv = { A = '${B}', C = 1 }\n"
                            "args = [{ name = 'x', type = 'int8', shape = ['n', 2], range = [-1, 9] },\n"
                            "  { name = 'y', type = 'float16', shape = [], role = 'inout', fill = 1 }]\n"
                            "[[kernel]]\nname = 'a'\nsource = ['a.c']\ncflags = '-DN={n}'\nflops = '2*n'\n"
                            "params = { n = [1, 2.0], threads = 'all' }\ncheck = { kernel = 'b', rtol = 0 }\n"
                            "[[kernel]]\nname = 'b'\nkind = 'tvm'\nlibrary = '{out}/b'\ngenerate = 'g'\n"
                            "cases = [{ n = 3 }]\ndefaults = { n = 3 }\ntimeout = '1s'\ncounters = ['c']\n"
                            "check = { files = { y = 'y', return = 'r' } }\n";

/* Damage to single bytes seldom gets past TOML's own syntax, so values are also replaced whole. */
static const char *replace_value(struct arena *arena, struct random *random, const char *text) {
    static const char *const values[] = {"[]",   "{}",     "''",    "0",          "-1",        "1e300",
                                         "nan",  "true",   "false", "'{out}'",    "[[]]",      "[{}]",
                                         "['']", "[1, 2]", "'a'",   "1979-05-27", "{ n = {} }"};
    const char *start = strstr(text + random_below(random, strlen(text) - 12), "= "), *end = NULL;
    if (!start) return text;
    int depth = 0;
    for (end = start; *end && (depth || !strchr(",}\n", *end)); end++)
        depth += (*end == '[' || *end == '{') - (*end == ']' || *end == '}');
    return arena_printf(arena, "%.*s= %s%s", (int)(start - text), text, values[random_below(random, ARRAY_LEN(values))],
                        end);
}

TEST(a_damaged_suite_loads_or_is_refused_with_its_place) {
    char folder[] = "/tmp/plumbline-test-XXXXXX";
    struct random random = {5};
    struct error err;
    assert_non_null(mkdtemp(folder));
    for (int round = 0; round < 3000; round++) {
        struct arena arena = {0};
        struct suite *suite = NULL;
        const char *text = !round ? SUITE : (round % 2 ? mutate_text : replace_value)(&arena, &random, SUITE);
        const char *path = path_join(&arena, folder, "suite.toml");
        assert_ok(file_remove_tree(path, &err) && file_write(path, text, strlen(text), &err), &err);
        if (suite_load(&arena, &suite, folder, NULL, all_kinds, 2, &err))
            assert_true(suite->case_count > 0);
        else if (!round || err.kind != ERR_INPUT || !strstr(err.cause, "suite.toml:"))
            fail_msg("%s\n%s", err.cause, text);
        arena_free(&arena);
    }
    assert_ok(file_remove_tree(folder, &err), &err);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_expressions),
        cmocka_unit_test(invented_expressions_have_their_value_and_damaged_ones_are_finite_or_refused),
        cmocka_unit_test(placeholders_are_filled_once_in_any_order),
        cmocka_unit_test(a_damaged_suite_loads_or_is_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
