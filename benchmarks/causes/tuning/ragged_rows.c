/* Rows are no longer sorted by length at set-up, so the end of each row's loop cannot be predicted. */
#include "../common.h"

#define ROWS 65536UL
#define LONGEST 8

static int32_t lengths[ROWS];

NOINLINE static void arrange(const int32_t *given) {
    size_t count = 0;
    for (int32_t length = 1; length <= (SLOW ? 1 : LONGEST); length++)
        for (size_t i = 0; i < ROWS; i++)
            if (SLOW || given[i] == length) lengths[count++] = given[i];
}

NOINLINE static int32_t sum_rows(const int32_t *x) {
    int32_t sum = 0;
    for (size_t i = 0; i < ROWS; i++)
        for (int32_t k = 0; k < lengths[i]; k++) sum += x[k];
    return sum;
}

void ragged_rows(const int32_t *given, const int32_t *x, int32_t *y) {
    if (!lengths[0]) arrange(given);
    *y = sum_rows(x);
}
