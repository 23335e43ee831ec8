/* Signals are blocked around each row instead of around the whole call. */
#include "../common.h"

#include <signal.h>

#define ROWS 128UL
#define WIDTH 1024UL

NOINLINE static void mask_signals(int how) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    pthread_sigmask(how, &set, NULL);
}

NOINLINE static void update_row(const float *restrict x, float *restrict y) {
    for (size_t j = 0; j < WIDTH; j++) y[j] = 0.9F * x[j] + 0.1F;
}

void guarded_rows(const float *x, float *y) {
    for (size_t i = 0; i < ROWS; i++) {
        if (SLOW || i == 0) mask_signals(SIG_BLOCK);
        update_row(x + i * WIDTH, y + i * WIDTH);
        if (SLOW || i == ROWS - 1) mask_signals(SIG_UNBLOCK);
    }
}
