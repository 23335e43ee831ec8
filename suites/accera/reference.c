/* The definitions, in double precision, where the suite's inputs cannot overflow. */
#include <math.h>

void softmax_reference(float (*y)[COLUMNS], const float (*x)[COLUMNS]) {
    for (int i = 0; i < ROWS; i++) {
        double total = 0;
        for (int j = 0; j < COLUMNS; j++) total += exp((double)x[i][j]);
        for (int j = 0; j < COLUMNS; j++) y[i][j] = (float)(exp((double)x[i][j]) / total);
    }
}

void matmul_reference(const float (*a)[SIZE], const float (*b)[SIZE], float (*c)[SIZE]) {
    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE; j++) {
            double sum = c[i][j];
            for (int k = 0; k < SIZE; k++) sum += (double)a[i][k] * b[k][j];
            c[i][j] = (float)sum;
        }
    }
}
