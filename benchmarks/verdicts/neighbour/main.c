/* A busy neighbour: computes and streams through memory in turn, for uneven spells, until its parent ends. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { WORDS = 8 << 20 }; /* 64 MB, more than most last-level caches */

static volatile uint64_t memory[WORDS];

static uint64_t compute(uint64_t state, uint64_t steps) {
    while (steps--) state = state * 6364136223846793005U + 1442695040888963407U;
    return state;
}

static void stream(uint64_t passes, uint64_t value) {
    while (passes--)
        for (size_t i = 0; i < WORDS; i++) memory[i] += value;
}

int main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    stream(1, 1);
    puts("busy");
    fflush(stdout);
    for (uint64_t state = (uint64_t)getpid();;) {
        state = compute(state, 1 + (state >> 38));
        stream(1 + (state >> 61), state);
    }
}
