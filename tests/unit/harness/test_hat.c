#include "harness/kinds/hat/hat.h"

#include "tests/unit/harness/mutate.h"
#include "tests/unit/test.h"

static const char *package_with(struct arena *arena, const char *array) {
    return arena_printf(arena,
                        "[functions.f_0123abcd]\n"
                        "arguments = [{logical_type = 'affine_array', element_type = 'float', usage = 'input', %s},\n"
                        " {name = 'n', logical_type = 'element', element_type = 'int', usage = 'input'},\n"
                        " {logical_type = 'runtime_array', element_type = 'bool', usage = 'output', size = 'n * 3'}]\n"
                        "return = {logical_type = 'element', element_type = 'double'}\n"
                        "auxiliary.accera.parameters = {tile = 4, order = 'ij', fast = true}\n"
                        "[target.required.CPU]\nextensions = ['+avx2']\n"
                        "[dependencies]\ndynamic = [{target_file = '-lm'}]\n",
                        array);
}

static bool parse(struct arena *arena, struct hat_package *package, const char *text, size_t length,
                  struct error *err) {
    const struct toml_node *root = NULL;
    return toml_parse(arena, &root, text, length, "p.hat", err) && hat_read(arena, package, root, err);
}

TEST(a_buffer_reaches_the_last_element_and_is_shaped_as_it_lies_in_memory) {
    static const char *const arrays[][2] = {
        {"shape = [4, 8], affine_map = [8, 1]", "32: 4 8"},
        {"shape = [4, 8], affine_map = [1, 4]", "32: 8 4"},
        {"shape = [2, 1, 3], affine_map = [3, 3, 1]", "6: 2 1 3"},
        {"shape = [], affine_map = []", "1:"},
        {"shape = [4, 4], affine_map = [16, 1]", "52: 52"},
        {"shape = [4, 4], affine_map = [4, 1], affine_offset = 5", "21: 21"},
        {"shape = [4, 8], affine_map = [0, 1]", "8: 8"},
        {"shape = [4], affine_map = [-2], affine_offset = 6", "7: 7"},
        {"shape = [2, 2, 2, 2, 2, 2, 2, 2, 2], affine_map = [256, 128, 64, 32, 16, 8, 4, 2, 1]", "512: 512"},
        {"shape = [4], affine_map = [-2], affine_offset = 5", "p.hat:2: arg0 has elements before its start"},
        {"shape = [0], affine_map = [1]", "p.hat:2: a dimension of arg0 is 0"},
        {"shape = [1.5], affine_map = [1]", "p.hat:2: shape holds 1.5, not a whole number up to 2^48"},
        {"shape = [1e14], affine_map = [1e14]", "p.hat:2: arg0 has more than 2^48 elements"},
        {"shape = [4]", "p.hat:2: affine_map is missing"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(arrays); i++) {
        struct hat_package package;
        struct error err;
        const char *text = package_with(&arena, arrays[i][0]);
        const struct arg *arg =
            parse(&arena, &package, text, strlen(text), &err) ? &package.functions->args->arg : NULL;
        const char *got = arg ? arena_printf(&arena, "%zu:", arg->count) : err.cause;
        for (size_t j = 0; arg && j < arg->rank; j++)
            got = arena_printf(&arena, "%s %jd", got, (intmax_t)arg->shape[j]);
        assert_string_equal(got, arrays[i][1]);
    }
    arena_free(&arena);
}

TEST(features_are_matched_across_the_spellings_of_llvm_accera_and_linux) {
    static const char *const machines[][4] = {
        {"x86_64", "+sse3 +sse4.1 +bmi +lzcnt +rtm -avx512f +avx512vnni", "pni sse4_1 bmi1 abm avx512_vnni", NULL},
        {"AMD64", "SSE4.2 AVX2 AVX-VNNI AVX512 FMA3", "sse4_2 avx2 fma", "needs AVX-VNNI, AVX512, which"},
        {"arm64", "", "", "is for arm64, and this is x86_64"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(machines); i++) {
        struct hat_package package = {.os = "Linux", machines[i][0], strings_split(&arena, machines[i][1], " ")};
        struct error err;
        assert_int_equal(hat_check_target(&arena, &package, "x86_64", machines[i][2], &err), !machines[i][3]);
        if (machines[i][3]) assert_contains(err.cause, machines[i][3]);
    }
    arena_free(&arena);
}

TEST(a_damaged_file_is_refused_with_its_place_or_gives_buffers_that_add_up) {
    struct random random = random_from_text("hat");
    size_t accepted = 0;
    for (int round = 0; round < 1500; round++) {
        struct arena arena = {0};
        struct hat_package package;
        struct error err;
        const char *whole = package_with(&arena, "shape = [4, 18, 2], affine_map = [36, 1, 18], affine_offset = 0");
        size_t length = strlen(whole);
        const char *text = mutate(&arena, &random, whole, &length);
        bool ok = parse(&arena, &package, text, length, &err);
        if (!ok) assert_true(err.kind == ERR_INPUT && text_starts(err.cause, "p.hat:"));
        for (size_t i = 0; ok && !package.functions->unsupported && i < package.functions->arg_count; i++) {
            const struct arg *arg = &package.functions->args[i].arg;
            size_t count = 1;
            for (size_t j = 0; j < arg->rank; j++) count *= (size_t)arg->shape[j];
            assert_true(arg->type && count == arg->count);
        }
        accepted += ok;
        arena_free(&arena);
    }
    assert_in_range(accepted, 100, 1400);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_reaches_the_last_element_and_is_shaped_as_it_lies_in_memory),
        cmocka_unit_test(features_are_matched_across_the_spellings_of_llvm_accera_and_linux),
        cmocka_unit_test(a_damaged_file_is_refused_with_its_place_or_gives_buffers_that_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
