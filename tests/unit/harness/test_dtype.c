#include "harness/worker/dtype.h"

#include "tests/unit/test.h"

#include <math.h>

static uint16_t bits_of(const char *type, double value) {
    uint16_t bits = 0;
    dtype_store(dtype_find(type), &bits, 0, value);
    return bits;
}

TEST(known_values) {
    static const struct {
        double value;
        uint16_t float16, bfloat16;
    } rows[] = {{0, 0, 0},
                {-0.0, 0x8000, 0x8000},
                {1, 0x3c00, 0x3f80},
                {-2, 0xc000, 0xc000},
                {1.0 / 3, 0x3555, 0x3eab},
                {M_PI, 0x4248, 0x4049},
                {65504, 0x7bff, 0x4780},
                {65520, 0x7c00, 0x4780},
                {0x1p-14, 0x0400, 0x3880},
                {0x1p-24, 1, 0x3380},
                {0x1p-25, 0, 0x3300},
                {0x1p-133, 0, 1},
                {1e300, 0x7c00, 0x7f80},
                {-INFINITY, 0xfc00, 0xff80},
                {NAN, 0x7e00, 0x7fc0}};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        assert_int_equal(bits_of("float16", rows[i].value), rows[i].float16);
        assert_int_equal(bits_of("bfloat16", rows[i].value), rows[i].bfloat16);
    }
}

static void assert_rounds_to_nearest_even(const char *type, uint16_t infinity) {
    for (uint16_t bits = 0; bits + 1 < infinity; bits++) {
        uint16_t pair[] = {bits, bits + 1};
        double low = (double)dtype_load(dtype_find(type), pair, 0);
        double middle = (low + (double)dtype_load(dtype_find(type), pair, 1)) / 2;
        assert_int_equal(bits_of(type, -low), bits | 0x8000);
        assert_int_equal(bits_of(type, nextafter(middle, 0)), bits);
        assert_int_equal(bits_of(type, middle), bits + bits % 2);
        assert_int_equal(bits_of(type, nextafter(middle, INFINITY)), bits + 1);
    }
}

TEST(every_half_reads_back_and_ties_go_to_even) {
    assert_rounds_to_nearest_even("float16", 0x7c00);
    assert_rounds_to_nearest_even("bfloat16", 0x7f80);
}

TEST(every_float8_reads_back) {
    static const struct {
        const char *type;
        int nans, infinities;
    } rows[] = {{"float8_e4m3fn", 2, 0}, {"float8_e5m2", 6, 2}};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        int nans = 0, infinities = 0;
        for (int bits = 0; bits < 256; bits++) {
            double value = (double)dtype_load(dtype_find(rows[i].type), &(uint8_t){(uint8_t)bits}, 0);
            nans += isnan(value) != 0;
            infinities += isinf(value) != 0;
            if (!isnan(value)) assert_int_equal(bits_of(rows[i].type, value), bits);
        }
        assert_int_equal(nans, rows[i].nans);
        assert_int_equal(infinities, rows[i].infinities);
    }
}

TEST(the_ends_of_each_range) {
    static const struct {
        const char *type;
        long double least, most, beyond;
    } rows[] = {{"int8", -128, 127, 1},
                {"uint8", 0, 255, 1},
                {"int64", INT64_MIN, INT64_MAX, 1},
                {"uint64", 0, UINT64_MAX, 1},
                {"float16", -65504, 65504, 16}};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        const struct dtype *type = dtype_find(rows[i].type);
        uint64_t *elements = checked(calloc(2, sizeof *elements));
        dtype_store(type, elements, 0, rows[i].least);
        dtype_store(type, elements, 1, rows[i].most);
        assert_true(dtype_load(type, elements, 0) == rows[i].least && dtype_load(type, elements, 1) == rows[i].most);
        assert_true(dtype_holds(type, rows[i].least) && dtype_holds(type, rows[i].most));
        assert_false(dtype_holds(type, rows[i].least - rows[i].beyond) ||
                     dtype_holds(type, rows[i].most + rows[i].beyond));
        free(elements);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values),
        cmocka_unit_test(every_half_reads_back_and_ties_go_to_even),
        cmocka_unit_test(every_float8_reads_back),
        cmocka_unit_test(the_ends_of_each_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
