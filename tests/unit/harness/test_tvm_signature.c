#include "harness/kinds/tvm/signature.h"
#include "tests/unit/harness/mutate.h"

#include "tests/unit/test.h"

/* As apache-tvm 0.27 wrote them. */
static const char *const ROWS[][2] = {
    {"f()", "f"},
    {"take(e.weight: Tensor([T.int64(10), T.int64(16)], float32), x: Tensor([batch], int32))",
     "take|e.weight|float32[10;16]|x|int32[batch]"},
    {"sc(a: Tensor([], bfloat16), q: Tensor([k], bool), s: float32, k: int32)",
     "sc|a|bfloat16[]|q|bool[k]|s|float32|k|int32"},
    {"ex(a.b: Tensor([m * T.int64(2) + T.int64(1)], int8), c d, e: f: Tensor([m // T.int64(2), T.max(m, T.int64(3))], "
     "float32x4))",
     "ex|a.b|int8[m * (2) + (1)]|c d, e: f|float32x4[m // (2);max(m, (3))]"},
};

static const char *describe_type(struct arena *arena, const struct tvm_parameter *parameter) {
    if (!parameter->is_tensor) return parameter->type;
    return arena_printf(arena, "%s[%s]", parameter->type, strings_join(arena, parameter->shape, ";"));
}

static const char *describe(struct arena *arena, const struct tvm_signature *signature) {
    struct strings parts = STRINGS(arena, signature->name);
    for (size_t i = 0; i < signature->count; i++)
        STRINGS_APPEND(arena, &parts, signature->parameters[i].name, describe_type(arena, &signature->parameters[i]));
    return strings_join(arena, parts, "|");
}

TEST(known_signatures) {
    SCRATCH_ARENA(arena);
    struct tvm_signature signature;
    for (size_t i = 0; i < ARRAY_LEN(ROWS); i++) {
        assert_true(tvm_signature_parse(&arena, &signature, ROWS[i][0]));
        assert_string_equal(describe(&arena, &signature), ROWS[i][1]);
    }
}

TEST(other_text_of_a_library_is_no_signature) {
    static const char *const texts[] = {"",
                                        "()",
                                        "f",
                                        "max(a.shape[0], 3)",
                                        "f(a: int8",
                                        "f(a: int8))",
                                        "f(a: int8, )",
                                        "f(a: Tensor([1,, 2], int8))",
                                        "f(a: Tensor([1)], int8))"};
    SCRATCH_ARENA(arena);
    struct tvm_signature signature;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        if (tvm_signature_parse(&arena, &signature, texts[i])) fail_msg("%s", texts[i]);
}

TEST(annotations_of_relax) {
    SCRATCH_ARENA(arena);
    struct tvm_parameter parameter = {0};
    assert_true(tvm_annotation_parse(&arena, &parameter, "R.Tensor((batch,), dtype=\"int32\")) "));
    assert_string_equal(describe_type(&arena, &parameter), "int32[batch]");
    assert_true(tvm_annotation_parse(&arena, &parameter, "R.Tensor((), dtype=\"float16\")"));
    assert_string_equal(describe_type(&arena, &parameter), "float16[]");
    assert_false(tvm_annotation_parse(&arena, &parameter, "R.Tensor(dtype=\"float32\", ndim=2)"));
}

TEST(a_damaged_signature_is_refused_or_has_only_parts_of_its_text) {
    struct random random = {14};
    size_t taken = 0;
    for (size_t round = 0; round < 20000; round++) {
        SCRATCH_ARENA(arena);
        struct tvm_signature signature;
        const char *text = mutate_text(&arena, &random, ROWS[round % ARRAY_LEN(ROWS)][0]);
        if (!tvm_signature_parse(&arena, &signature, text)) continue;
        taken++;
        assert_true(text_starts(text, signature.name) && text_ends(text, ")"));
        for (const struct tvm_parameter *at = signature.parameters; at < signature.parameters + signature.count; at++)
            assert_true(*at->type && strstr(text, at->type) && strstr(text, arena_printf(&arena, "%s: ", at->name)));
    }
    assert_in_range(taken, 1000, 19000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_signatures),
        cmocka_unit_test(other_text_of_a_library_is_no_signature),
        cmocka_unit_test(annotations_of_relax),
        cmocka_unit_test(a_damaged_signature_is_refused_or_has_only_parts_of_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
