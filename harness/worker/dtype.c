#include "harness/worker/dtype.h"

#include <math.h>

static const struct dtype types[] = {
    {"int8", DTYPE_INT, 1, "int8_t", 0},        {"int16", DTYPE_INT, 2, "int16_t", 0},
    {"int32", DTYPE_INT, 4, "int32_t", 0},      {"int64", DTYPE_INT, 8, "int64_t", 0},
    {"uint8", DTYPE_UINT, 1, "uint8_t", 0},     {"uint16", DTYPE_UINT, 2, "uint16_t", 0},
    {"uint32", DTYPE_UINT, 4, "uint32_t", 0},   {"uint64", DTYPE_UINT, 8, "uint64_t", 0},
    {"float16", DTYPE_FLOAT, 2, NULL, 1e-2},    {"bfloat16", DTYPE_BFLOAT, 2, NULL, 4e-2},
    {"float32", DTYPE_FLOAT, 4, "float", 1e-4}, {"float64", DTYPE_FLOAT, 8, "double", 1e-9},
    {"bool", DTYPE_BOOL, 1, "_Bool", 0},        {"float8_e4m3fn", DTYPE_E4M3FN, 1, NULL, 0.125},
    {"float8_e5m2", DTYPE_E5M2, 1, NULL, 0.25},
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

/* The floats of 8 and 16 bits are a sign, an exponent and a fraction; they differ in where they cut. */
struct narrow_format {
    int sign, fraction, bias;
    int past_finite; /* the bits above those of the largest number: infinity, or NaN in a format without one */
    int nan;
};

static struct narrow_format narrow_format(const struct dtype *type) {
    switch (type->class) {
    case DTYPE_E4M3FN: return (struct narrow_format){0x80, 3, 7, 0x7f, 0x7f};
    case DTYPE_E5M2: return (struct narrow_format){0x80, 2, 15, 0x7c, 0x7e};
    case DTYPE_BFLOAT: return (struct narrow_format){0x8000, 7, 127, 0x7f80, 0x7fc0};
    default: return (struct narrow_format){0x8000, 10, 15, 0x7c00, 0x7e00};
    }
}

static double narrow_to_double(int bits, struct narrow_format format) {
    int magnitude = bits & (format.sign - 1), one = 1 << format.fraction;
    int exponent = magnitude >> format.fraction, mantissa = magnitude & (one - 1);
    double size =
        ldexp(exponent ? mantissa + one : mantissa, (exponent ? exponent : 1) - format.bias - format.fraction);
    if (magnitude >= format.past_finite) size = mantissa ? NAN : INFINITY;
    return bits & format.sign ? -size : size;
}

static int double_to_narrow(double value, struct narrow_format format) {
    int sign = signbit(value) ? format.sign : 0, least = 1 - format.bias;
    if (!isfinite(value)) return sign | (isnan(value) ? format.nan : format.past_finite);
    int exponent = value == 0 || ilogb(value) < least ? least : ilogb(value);
    /* The leading 1 is added into the exponent's field, so rounding up carries by itself. */
    int bits = ((exponent - least) << format.fraction) + (int)nearbyint(ldexp(fabs(value), format.fraction - exponent));
    return sign | (bits < format.past_finite ? bits : format.past_finite);
}

long double dtype_load(const struct dtype *type, const void *elements, size_t index) {
    if (!dtype_is_integer(type)) {
        if (type->size == 4) return ((const float *)elements)[index];
        if (type->size == 8) return ((const double *)elements)[index];
        int bits = type->size == 2 ? ((const uint16_t *)elements)[index] : ((const uint8_t *)elements)[index];
        return narrow_to_double(bits, narrow_format(type));
    }
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * type->size - 1);
    memcpy(&bits, (const char *)elements + index * type->size, type->size);
    return type->class == DTYPE_INT ? (long double)(int64_t)((bits ^ sign) - sign) : (long double)bits;
}

void dtype_store(const struct dtype *type, void *elements, size_t index, long double value) {
    if (type->class == DTYPE_BOOL) {
        ((uint8_t *)elements)[index] = value != 0;
    } else if (dtype_is_integer(type)) {
        uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        memcpy((char *)elements + index * type->size, &bits, type->size);
    } else if (type->size == 4) {
        ((float *)elements)[index] = (float)value;
    } else if (type->size == 8) {
        ((double *)elements)[index] = (double)value;
    } else if (type->size == 2) {
        ((uint16_t *)elements)[index] = (uint16_t)double_to_narrow((double)value, narrow_format(type));
    } else {
        ((uint8_t *)elements)[index] = (uint8_t)double_to_narrow((double)value, narrow_format(type));
    }
}

bool dtype_holds(const struct dtype *type, long double value) {
    if (type->class == DTYPE_BOOL) return value == 0 || value == 1;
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
