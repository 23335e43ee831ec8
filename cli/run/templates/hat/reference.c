#ifndef SIZE
#define SIZE 1 /* suite.toml sets it for each case */
#endif

/* The plainest code that gives the right answer. It takes the kernel's arguments. */
void accumulate_reference(const float *x, float *y) {
    for (int i = 0; i < SIZE; i++) y[i] += x[i];
}
