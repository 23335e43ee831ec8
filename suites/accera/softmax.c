/* The yardstick: the softmax of each row as one would write it by hand. */
#include <math.h>

void softmax_c(float (*y)[COLUMNS], const float (*x)[COLUMNS]) {
    for (int i = 0; i < ROWS; i++) {
        float top = x[i][0], total = 0;
        for (int j = 1; j < COLUMNS; j++) top = x[i][j] > top ? x[i][j] : top;
        for (int j = 0; j < COLUMNS; j++) total += y[i][j] = expf(x[i][j] - top);
        for (int j = 0; j < COLUMNS; j++) y[i][j] /= total;
    }
}
