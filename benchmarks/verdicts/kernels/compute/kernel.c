/* Bound by arithmetic. A unit is a row. */
#include "../sweep.h"
#include "row.h"

void compute(const float *a, const float *b, float *c) {
    static size_t unit;
    for (size_t left = with_extra(UNITS); left; left--, unit = next_unit(unit, UNITS))
        multiply_row(a + unit * WIDTH, b, c + unit * WIDTH);
}
