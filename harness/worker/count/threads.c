/* A translator for each thread. */
#include "base/clock.h"
#include "base/file.h"
#include "harness/worker/count/translator.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* Beside that of slices.c. */
#define CAPTURE_SIGNAL (SIGRTMAX - 4)
static const double CAPTURE_SECONDS = 2;
enum { MOST_TRANSLATORS = 2048 };

static _Atomic(struct translator *) newest;
static atomic_size_t translator_count, captured;

static struct translator *map_translator(void) {
    uint8_t *room = map_zeroes(sizeof(struct translator) + LOG_END_ALIGNMENT);
    if (!room) return NULL;
    struct translator *translator = (void *)(room + -((uintptr_t)room + LOG_BYTES) % LOG_END_ALIGNMENT);
    bool can_run = mprotect(translator->code, sizeof translator->code, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
    return can_run && model_open(&translator->model) ? translator : NULL;
}

struct translator *translator_new(void) {
    if (atomic_fetch_add(&translator_count, 1) >= MOST_TRANSLATORS) {
        counts_give_up("it starts too many threads");
        return NULL;
    }
    struct translator *translator = map_translator();
    if (!translator) {
        counts_give_up("the system refuses the memory for a copy of its code");
        return NULL;
    }
    translator->log_read = translator->log_end = translator->log;
    translator->code_end = translator->code;
    dispatch_prepare(translator);
    translator->older = atomic_load(&newest);
    while (!atomic_compare_exchange_weak(&newest, &translator->older, translator)) continue;
    return translator;
}

struct translator *translator_newest(void) {
    return atomic_load(&newest);
}

void translator_lock(struct translator *translator) {
    while (atomic_flag_test_and_set_explicit(&translator->lock, memory_order_acquire)) sched_yield();
}

void translator_unlock(struct translator *translator) {
    atomic_flag_clear_explicit(&translator->lock, memory_order_release);
}

void *translator_allocate(struct translator *translator, size_t bytes) {
    void *room = translator->data + translator->data_used;
    translator->data_used += (bytes + 15) & ~(size_t)15;
    return room;
}

/* A thread that sleeps in a system call stands before that instruction here, so it sleeps again in the copy. */
static void enter_copy(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    struct translator *translator = translator_new();
    if (translator) *next = (greg_t)translate(translator, (struct target){.address = (uintptr_t)*next});
    atomic_fetch_add(&captured, 1);
}

static size_t signal_other_threads(int number) {
    SCRATCH_ARENA(arena);
    struct strings names = {0};
    size_t count = 0;
    if (!folder_list(&arena, &names, "/proc/self/task", ERROR_IGNORED)) counts_give_up("its threads cannot be listed");
    for (size_t i = 0; i < names.count; i++) {
        pid_t thread = (pid_t)strtol(names.items[i], NULL, 10);
        count += thread != gettid() && tgkill(getpid(), thread, number) == 0;
    }
    return count;
}

void threads_capture(void) {
    struct sigaction action = {.sa_sigaction = enter_copy, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(CAPTURE_SIGNAL, &action, NULL);
    signal_other_threads(CAPTURE_SIGNAL);
    /* They are listed anew each time, since one may have been about to end. */
    for (double deadline = clock_now() + CAPTURE_SECONDS; atomic_load(&captured) < signal_other_threads(0);) {
        if (clock_now() > deadline) {
            counts_give_up("one of its threads blocks signals, so it cannot be followed");
            return;
        }
        clock_sleep(1e-4);
    }
}
