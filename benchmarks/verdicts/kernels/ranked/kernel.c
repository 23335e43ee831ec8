/* Bound by arithmetic. All variants have the same instructions: only the number `units` in memory differs. */
#include "../compute/row.h"

enum { ROWS = 1000 };

extern size_t units;

/* A unit is a row. Those past the last start again from the first. */
void ranked(const float *a, const float *b, float *c) {
    for (size_t left = units, row = 0; left; left--, row = row + 1 < ROWS ? row + 1 : 0)
        multiply_row(a + row * WIDTH, b, c + row * WIDTH);
}
