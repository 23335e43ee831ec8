#include "harness/worker/dtype.h"

#include <math.h>

static const struct dtype types[] = {
    {"int8", DTYPE_INT, 1, "int8_t", 0},        {"int16", DTYPE_INT, 2, "int16_t", 0},
    {"int32", DTYPE_INT, 4, "int32_t", 0},      {"int64", DTYPE_INT, 8, "int64_t", 0},
    {"uint8", DTYPE_UINT, 1, "uint8_t", 0},     {"uint16", DTYPE_UINT, 2, "uint16_t", 0},
    {"uint32", DTYPE_UINT, 4, "uint32_t", 0},   {"uint64", DTYPE_UINT, 8, "uint64_t", 0},
    {"float16", DTYPE_FLOAT, 2, NULL, 1e-2},    {"bfloat16", DTYPE_BFLOAT, 2, NULL, 4e-2},
    {"float32", DTYPE_FLOAT, 4, "float", 1e-4}, {"float64", DTYPE_FLOAT, 8, "double", 1e-9},
};

const struct dtype *dtype_find(const char *name) {
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (text_equal(types[i].name, name)) return &types[i];
    return NULL;
}

struct strings dtype_names(struct arena *arena) {
    struct strings names = {0};
    for (size_t i = 0; i < ARRAY_LEN(types); i++) strings_push(arena, &names, types[i].name);
    return names;
}

/* Both 16-bit formats are a sign, an exponent and a fraction; they differ only in where they cut. */
static int fraction_bits(const struct dtype *type) {
    return type->class == DTYPE_BFLOAT ? 7 : 10;
}

static double half_to_double(uint16_t bits, int fraction) {
    int top = 0x7fff >> fraction, bias = top / 2;
    int exponent = (bits & 0x7fff) >> fraction, mantissa = bits & ((1 << fraction) - 1);
    double size = ldexp(mantissa, 1 - bias - fraction);
    if (exponent) size = ldexp(mantissa + (1 << fraction), exponent - bias - fraction);
    if (exponent == top) size = mantissa ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

static uint16_t double_to_half(double value, int fraction) {
    int top = 0x7fff >> fraction, bias = top / 2, infinity = top << fraction, sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value)) return (uint16_t)(sign | infinity | (isnan(value) ? 1 << (fraction - 1) : 0));
    int exponent = value == 0 || ilogb(value) < 1 - bias ? 1 - bias : ilogb(value);
    /* The leading 1 is added into the exponent's field, so rounding up carries by itself. */
    int bits = ((exponent + bias - 1) << fraction) + (int)nearbyint(ldexp(fabs(value), fraction - exponent));
    return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

long double dtype_load(const struct dtype *type, const void *elements, size_t index) {
    if (!dtype_is_integer(type)) {
        if (type->size == 4) return ((const float *)elements)[index];
        if (type->size == 8) return ((const double *)elements)[index];
        return half_to_double(((const uint16_t *)elements)[index], fraction_bits(type));
    }
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * type->size - 1);
    memcpy(&bits, (const char *)elements + index * type->size, type->size);
    return type->class == DTYPE_INT ? (long double)(int64_t)((bits ^ sign) - sign) : (long double)bits;
}

void dtype_store(const struct dtype *type, void *elements, size_t index, long double value) {
    if (dtype_is_integer(type)) {
        uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        memcpy((char *)elements + index * type->size, &bits, type->size);
    } else if (type->size == 4) {
        ((float *)elements)[index] = (float)value;
    } else if (type->size == 8) {
        ((double *)elements)[index] = (double)value;
    } else {
        ((uint16_t *)elements)[index] = double_to_half((double)value, fraction_bits(type));
    }
}

bool dtype_holds(const struct dtype *type, long double value) {
    if (!dtype_is_integer(type)) {
        void *element = &(union {
            double f64;
            float f32;
            uint16_t f16;
        }){0};
        dtype_store(type, element, 0, value);
        return isfinite(dtype_load(type, element, 0));
    }
    long double span = ldexpl(1, 8 * (int)type->size), least = type->class == DTYPE_INT ? -span / 2 : 0;
    return value == floorl(value) && value >= least && value < least + span;
}
