/* Each works on two squares of N by N floats. They are built for AVX2 without FMA, which Valgrind runs slowly. */
#include <immintrin.h>
#include <math.h>

#ifndef N
#define N 256
#endif
enum { ALL = N * N };

void empty(const float *x, float *y) {
    y[0] = x[0];
}

void matmul_naive(const float *restrict x, float *restrict y) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            float sum = 0;
            for (int k = 0; k < N; k++) {
                sum += x[i * N + k] * x[k * N + j];
                __asm__("" : "+x"(sum)); /* keeps it scalar */
            }
            y[i * N + j] = sum;
        }
}

void matmul_rows(const float *restrict x, float *restrict y) {
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) y[i * N + j] = x[j];
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++) y[i * N + j] += x[i * N + k] * x[k * N + j];
    }
}

void stream(const float *restrict x, float *restrict y) {
    for (int pass = 1; pass <= 4; pass++) {
        for (int i = 0; i < ALL; i++) y[i] = (float)pass * x[i];
        __asm__("" : : : "memory");
    }
}

void transpose(const float *restrict x, float *restrict y) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) y[j * N + i] = x[i * N + j];
}

/* Most of its loads straddle no line, and every other one to each side does. */
void stencil(const float *restrict x, float *restrict y) {
    for (int pass = 1; pass <= 8; pass++) {
        for (int i = N; i < ALL - N; i++) y[i] = x[i - N] + x[i - 1] + (float)pass * x[i] + x[i + 1] + x[i + N];
        __asm__("" : : : "memory");
    }
}

void gather(const float *restrict x, float *restrict y) {
    for (int i = 0; i + 8 <= ALL; i += 8) {
        __m256i places = _mm256_cvttps_epi32(_mm256_loadu_ps(x + i) * (ALL - 1));
        _mm256_storeu_ps(y + i, _mm256_i32gather_ps(x, places, 4));
    }
}

void branches(const float *restrict x, float *restrict y) {
    for (int i = 0; i < ALL; i++) {
        int steps = 0;
        for (unsigned value = (unsigned)(x[i] * 30) + 1; value != 1; steps++) {
            if (value % 2) {
                value = 3 * value + 1;
                __asm__ volatile(""); /* keeps it a branch */
            } else {
                value /= 2;
            }
        }
        y[i] = (float)steps;
    }
}

void libm(const float *restrict x, float *restrict y) {
    for (int i = 0; i < ALL; i++) y[i] = cbrtf(x[i]);
}
