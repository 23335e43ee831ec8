#ifndef N
#define N 1 /* suite.toml sets it for each case */
#endif

/* Run once for each case and never timed, so keep it plain enough to be obviously right. */
void add_reference(const float *a, const float *b, float *c) {
    for (long i = 0; i < N; i++) c[i] = a[i] + b[i];
}
