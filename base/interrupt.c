#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int received;

static void remember(int number) {
    received = number;
}

void interrupt_install(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before, action = {.sa_handler = remember, .sa_flags = SA_RESTART};
        sigaction(numbers[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) sigaction(numbers[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal(void) {
    return received;
}

bool interrupt_check(struct error *err) {
    return !received || fail(err, ERR_INTERRUPTED, "interrupted");
}

void interrupt_reraise(void) {
    if (!received) return;
    fflush(NULL);
    signal(received, SIG_DFL);
    raise(received);
}
