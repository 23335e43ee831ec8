/* A second library of the project, which kernels.c links. */
#include "mutant.h"

long helper_table[4] = {5, 6, 7 + EDIT(other_library__data), 8};
long from_first_library(long x);
void configure(long value);

long helper(long x) {
    return x * (11 + EDIT(other_library__code));
}
long helper_calling_back(long x) {
    return from_first_library(x) + 1;
}
__attribute__((constructor)) static void start(void) {
    configure(40 + EDIT(configured__caller));
}
