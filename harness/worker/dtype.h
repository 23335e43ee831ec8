/* Element types. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* The values are DLPack's type codes. */
enum dtype_class {
    DTYPE_INT = 0,
    DTYPE_UINT = 1,
    DTYPE_FLOAT = 2,
    DTYPE_BFLOAT = 4,
    DTYPE_BOOL = 6,
    DTYPE_E4M3FN = 10,
    DTYPE_E5M2 = 12,
};

struct dtype {
    const char *name;
    enum dtype_class class;
    size_t size;
    const char *c_name; /* NULL where C cannot pass it by value */
    double rtol;        /* the default tolerance of a check */
};

/* NULL if there is none of that name. */
const struct dtype *dtype_find(const char *name);
struct strings dtype_names(struct arena *arena);

static inline bool dtype_is_integer(const struct dtype *type) {
    return type->class == DTYPE_INT || type->class == DTYPE_UINT || type->class == DTYPE_BOOL;
}

/* True if the value is in the type's range, and whole where the type is an integer. */
bool dtype_holds(const struct dtype *type, long double value);
/* A long double holds every value of every type exactly. */
long double dtype_load(const struct dtype *type, const void *elements, size_t index);
/* Floats are rounded to nearest; integers wrap around; a bool is true for all but zero. */
void dtype_store(const struct dtype *type, void *elements, size_t index, long double value);
