/* Counts a kernel's instructions with the CPU's trap flag: step LIBRARY SYMBOL...
 * Each kernel is `void f(float *x, float *y)`, on buffers that lie in their pages as bench-run would put them. As
 * there, it is the third call that counts. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>

enum { ELEMENTS = 1024, TRAP_FLAG = 0x100 };

static _Alignas(4096) char pages[4][4096];
static void (*kernel)(float *, float *);
static volatile long steps;
static greg_t entry_stack;

/* Each trap comes before the instruction at REG_RIP. The kernel's return pops its entry's stack. */
static void on_step(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    (void)number, (void)info;
    if (!entry_stack && registers[REG_RIP] == (greg_t)kernel) entry_stack = registers[REG_RSP];
    if (!entry_stack) return;
    if (registers[REG_RSP] > entry_stack) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    /* No trap follows a system call, so the instruction after one has none of its own. */
    steps += 1 + (*(unsigned short *)registers[REG_RIP] == 0x050f); // NOLINT(performance-no-int-to-ptr)
}

static void start_stepping(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

int main(int count, char **words) {
    float *x = (float *)(pages[0] + 128), *y = (float *)(pages[2] + 768);
    void *library = dlopen(words[1], RTLD_NOW);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = start_stepping, .sa_flags = SA_SIGINFO}, NULL);
    for (int i = 0; i < ELEMENTS; i++) x[i] = (float)(i * 7919 % 1009) / 64;
    for (int i = 2; library && i < count; i++) {
        kernel = dlsym(library, words[i]);
        kernel(x, y);
        kernel(x, y);
        steps = entry_stack = 0;
        raise(SIGUSR1);
        kernel(x, y);
        printf("%s %ld\n", words[i], steps);
    }
    return !library;
}
