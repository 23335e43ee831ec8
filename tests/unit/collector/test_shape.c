#include "results/collector/parts.h"

#include "base/json.h"
#include "base/random.h"
#include "tests/unit/test.h"

#include <stdlib.h>

static size_t allocated;

/* As glibc rounds. Nothing is taken off for what is freed, which overstates the peak. */
static void *count_malloc(size_t size) {
    allocated += size <= 24 ? 32 : (size + 23) / 16 * 16;
    return malloc(size);
}

/* Appends a value of at most `levels` levels, and returns its depth. */
static size_t put_value(struct text *text, struct random *random, size_t levels) {
    static const char *const leaves[] = {"0", "1.5", "null", "\"\"", "\"[{,:\"", "\"\\\"[[\"", "\"]]\\\\\""};
    if (!levels || !random_below(random, 3)) {
        text_printf(text, "%s", leaves[random_below(random, ARRAY_LEN(leaves))]);
        return 0;
    }
    bool object = random_below(random, 2);
    size_t depth = 0, count = random_below(random, levels == 1 ? 40 : 4);
    text_printf(text, object ? "{" : "[");
    for (size_t i = 0; i < count; i++) {
        if (i) text_printf(text, ",");
        if (object) text_printf(text, "\"%zu\":", i);
        size_t inner = put_value(text, random, levels - 1);
        if (inner > depth) depth = inner;
    }
    text_printf(text, object ? "}" : "]");
    return depth + 1;
}

static void the_depth_is_exact_and_the_memory_is_enough(void **state) {
    (void)state;
    struct random random = random_from_text("shape");
    json_set_alloc_funcs(count_malloc, free);
    for (size_t trial = 0; trial < 500; trial++) {
        struct text text = {0};
        size_t depth = put_value(&text, &random, 1 + trial % 6);
        struct shape shape = body_measure(text.data, text.length);
        allocated = 0;
        json_t *value = json_loadb(text.data, text.length, JSON_DECODE_ANY, NULL);
        assert_non_null(value);
        assert_int_equal(shape.depth, depth);
        assert_in_range(allocated, 0, shape.memory + 128); /* the parser's own buffer */
        json_decref(value);
        text_free(&text);
    }
}

static void stray_closers_and_cut_strings_hide_nothing(void **state) {
    (void)state;
    assert_int_equal(body_measure("]]][[", 5).depth, 2);
    assert_int_equal(body_measure("[\"\\", 3).depth, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_depth_is_exact_and_the_memory_is_enough),
        cmocka_unit_test(stray_closers_and_cut_strings_hide_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
