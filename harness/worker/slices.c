#include "base/clock.h"
#include "base/random.h"
#include "harness/worker/parts.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Runtimes take their real-time signals from the other end, and Valgrind takes the last. */
#define SLICE_SIGNAL (SIGRTMAX - 2)
/* The other worker may have died, or its kernel may block our signal. */
static const struct timespec PATIENCE = {.tv_nsec = 500000000};
enum { SIGNAL_STACK_SIZE = 128 << 10 };

static struct handover *handover;
static timer_t timer;
static pid_t self, others[MOST_THREADS];
static size_t other_count;
static struct random lengths;
static double slice;
static unsigned place;
static volatile sig_atomic_t is_slicing, is_unanswered;
static volatile long expected_sleeps; /* of the main thread, since it started */

static long count_sleeps(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void stop_other_threads(void) {
    for (size_t i = 0; i < other_count; i++) tgkill(self, others[i], SLICE_SIGNAL);
}

static void give_turn(unsigned to) {
    atomic_store(&handover->turn, to);
    if (to == !place) stop_other_threads();
    syscall(SYS_futex, &handover->turn, FUTEX_WAKE, INT_MAX);
}

/* False if patience ran out. */
static bool await_turn(const struct timespec *patience) {
    while (atomic_load(&handover->turn) == !place)
        if (syscall(SYS_futex, &handover->turn, FUTEX_WAIT, !place, patience) != 0 && errno == ETIMEDOUT) return false;
    return true;
}

/* Lengths vary, or the system's own timer could fall into one worker's slices every time. */
static void start_timer(double seconds) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value = clock_timespec(seconds * (0.5 + random_unit(&lengths)))},
                  NULL);
}

/* Unless `gives_turn`, the other worker has it already. */
static void let_other_run(bool gives_turn) {
    long before = count_sleeps();
    if (gives_turn)
        give_turn(!place);
    else
        stop_other_threads();
    if (!await_turn(&PATIENCE)) {
        is_unanswered = true;
        give_turn(ANY_PLACE);
    }
    expected_sleeps += count_sleeps() - before;
}

static bool other_is_waiting(void) {
    return atomic_load(&handover->turn) == place && !atomic_load(&handover->finished[!place]);
}

/* The timer goes on once the other worker has finished, so that all slices cost alike. */
static void end_slice(int number) {
    (void)number;
    int saved = errno;
    if (gettid() != self) {
        await_turn(NULL);
    } else if (is_slicing) {
        if (other_is_waiting()) let_other_run(true);
        start_timer(slice);
    }
    errno = saved;
}

bool slices_open(struct handover *shared) {
    static char stack[SIGNAL_STACK_SIZE];
    struct sigaction action = {.sa_handler = end_slice, .sa_flags = SA_RESTART | SA_ONSTACK}, kernels;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SLICE_SIGNAL};
    handover = shared;
    event._sigev_un._tid = self = getpid();
    lengths.state = (uint64_t)self;
    return sigaction(SLICE_SIGNAL, NULL, &kernels) == 0 && kernels.sa_handler == SIG_DFL &&
           sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0 &&
           sigaction(SLICE_SIGNAL, &action, NULL) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
}

/* The turn starts with place 1, which passes it on as soon as it is ready. */
void slices_begin(const struct request *request) {
    other_count = runtimes_other_threads(others);
    slice = request->slice;
    place = request->place;
    is_unanswered = false;
    let_other_run(place == 1);
    expected_sleeps = count_sleeps();
    is_slicing = true;
    start_timer(slice);
}

bool slices_end(void) {
    is_slicing = false;
    start_timer(0);
    bool is_sound = !is_unanswered && count_sleeps() == expected_sleeps;
    atomic_store(&handover->finished[place], true);
    if (other_is_waiting())
        let_other_run(true);
    else
        give_turn(ANY_PLACE);
    return is_sound;
}
