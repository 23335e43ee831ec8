/* Plain C of the sort that C2TACO lifts: integers, flat row-major arrays, and no thought for speed. */

void matmul(int n, const int *left, const int *right, int *product) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            int total = 0;
            for (int k = 0; k < n; k++) total += left[i * n + k] * right[k * n + j];
            product[i * n + j] = total;
        }
    }
}

void gemv(int n, const int *matrix, const int *x, int *y) {
    for (int i = 0; i < n; i++) {
        y[i] = 0;
        for (int j = 0; j < n; j++) y[i] += matrix[i * n + j] * x[j];
    }
}

void ttv(int n, const int *cube, const int *x, int *plane) {
    for (int row = 0; row < n * n; row++) {
        plane[row] = 0;
        for (int k = 0; k < n; k++) plane[row] += *cube++ * x[k];
    }
}

void outer(int n, const int *x, const int *y, int *table) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) table[i * n + j] = x[i] * y[j];
}

int dot(int n, const int *x, const int *y) {
    int total = 0;
    while (n--) total += *x++ * *y++;
    return total;
}

int sum(int n, const int *x) {
    int total = 0;
    for (const int *end = x + n; x < end; x++) total += *x;
    return total;
}

void add(int n, const int *x, const int *y, int *z) {
    for (int i = 0; i < n; i++) z[i] = x[i] + y[i];
}

void scale(int n, int factor, int *x) {
    for (int i = 0; i < n; i++) x[i] *= factor;
}

void axpy(int n, int factor, const int *x, int *y) {
    for (int i = 0; i < n; i++) y[i] += factor * x[i];
}
