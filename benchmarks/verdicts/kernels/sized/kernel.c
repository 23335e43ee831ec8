/* The compute kernel on 16 rows, for calls of any length, some of which may take longer. */
#include "../compute/row.h"
#include "../sweep.h"

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 16 };

static bool is_rare_call(void) {
    static unsigned calls;
    if (!calls++) srand48(getpid());
    return work.period && (work.random ? (unsigned long)lrand48() : calls) % work.period == 0;
}

void sized(const float *a, const float *b, float *c) {
    static size_t unit;
    size_t rare = is_rare_call() ? (size_t)work.units * work.period * work.rare / 1000 : 0;
    for (size_t left = with_extra(work.units) + rare; left; left--, unit = next_unit(unit, ROWS))
        multiply_row(a + unit * WIDTH, b, c + unit * WIDTH);
}
