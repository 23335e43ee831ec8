/* A timer's signal samples each thread. Unlike perf_event, that needs no permission, and it shows the floating-point
 * flags. The timers follow the wall clock, since those of CPU time ring only at the scheduler's tick. */
#include "base/clock.h"
#include "harness/worker/parts.h"

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* Next to that of slices.c. */
#define SAMPLE_SIGNAL (SIGRTMAX - 3)

enum { MOST_SEGMENTS = 512, MOST_FRAMES = 24 };

struct code_segment {
    uintptr_t start, end, base;
    const char *path;
    bool is_own;
    uint8_t place; /* in the reply, once a sample is in it */
};

struct raw_sample {
    uintptr_t at, caller;
    struct pc_sample sample;
};

static struct code_segment segments[MOST_SEGMENTS];
static size_t segment_count;
static struct raw_sample taken[MOST_PC_SAMPLES];
static atomic_size_t taken_count;

static int add_segments(struct dl_phdr_info *library, size_t size, void *folder) {
    (void)size;
    for (const ElfW(Phdr) *header = library->dlpi_phdr; header < library->dlpi_phdr + library->dlpi_phnum; header++) {
        uintptr_t start = library->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_LOAD && (header->p_flags & PF_X) && segment_count < MOST_SEGMENTS)
            segments[segment_count++] =
                (struct code_segment){start, start + header->p_memsz, library->dlpi_addr, library->dlpi_name,
                                      .is_own = folder && text_starts(library->dlpi_name, folder)};
    }
    return 0;
}

static struct code_segment *segment_at(uintptr_t address) {
    for (size_t i = 0; i < segment_count; i++)
        if (address >= segments[i].start && address < segments[i].end) return &segments[i];
    return NULL;
}

static bool is_own_code(uintptr_t address) {
    const struct code_segment *segment = segment_at(address);
    return segment && segment->is_own;
}

static uintptr_t find_caller(void) {
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    for (int i = 0; i < count; i++)
        if (is_own_code((uintptr_t)frames[i] - 1)) return (uintptr_t)frames[i] - 1;
    return 0;
}

#ifdef __x86_64__
/* The flags stay set until they are cleared. `syscall` leaves its return address in rcx, and is two bytes long. */
static void read_context(struct raw_sample *raw, mcontext_t *context) {
    enum { DENORMAL = 1 << 1, UNDERFLOW = 1 << 4, DENORMALS_ARE_ZERO = 1 << 6, FLUSH_TO_ZERO = 1 << 15 };
    uint32_t *flags = &context->fpregs->mxcsr;
    raw->at = (uintptr_t)context->gregs[REG_RIP];
    uintptr_t returns_to = (uintptr_t)context->gregs[REG_RCX];
    raw->sample.in_system_call = returns_to == raw->at || returns_to == raw->at + 2;
    raw->sample.met_subnormals =
        (*flags & (DENORMAL | DENORMALS_ARE_ZERO)) == DENORMAL || (*flags & (UNDERFLOW | FLUSH_TO_ZERO)) == UNDERFLOW;
    *flags &= ~(uint32_t)(DENORMAL | UNDERFLOW);
}
#else
static void read_context(struct raw_sample *raw, const mcontext_t *context) {
    raw->at = context->pc;
}
#endif

static void take_sample(int number, siginfo_t *info, void *context) {
    (void)number;
    int saved = errno;
    struct raw_sample raw = {.sample.thread = (uint16_t)info->si_value.sival_int};
    read_context(&raw, &((ucontext_t *)context)->uc_mcontext);
    if (!timing_is_in_call()) return;
    if (!is_own_code(raw.at)) raw.caller = find_caller();
    size_t place = atomic_fetch_add(&taken_count, 1);
    if (place < MOST_PC_SAMPLES) taken[place] = raw;
    errno = saved;
}

static bool install_handler(struct error *err) {
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_RESTART | SA_SIGINFO}, before;
    find_caller(); /* the first one loads the unwinder, which a handler must not do */
    if (sigaction(SAMPLE_SIGNAL, &action, &before) == 0 &&
        (before.sa_handler == SIG_DFL || before.sa_sigaction == take_sample))
        return true;
    return fail(err, ERR_FAILED, "the kernel handles signal %d itself", SAMPLE_SIGNAL);
}

/* Returns the number of timers. A thread that has ended gets none. */
static unsigned start_timers(timer_t *timers, double interval) {
    static pid_t ids[MOST_THREADS + 1];
    struct itimerspec period = {clock_timespec(interval), clock_timespec(interval)};
    size_t count = 1 + runtimes_other_threads(ids + 1);
    unsigned started = 0;
    ids[0] = getpid();
    for (size_t i = 0; i < count; i++) {
        struct sigevent event = {
            .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_int = (int)i};
        event._sigev_un._tid = ids[i];
        if (timer_create(CLOCK_MONOTONIC, &event, &timers[started]) == 0)
            timer_settime(timers[started++], 0, &period, NULL);
    }
    return started;
}

struct library_list {
    char *end;
    const char *limit;
    uint8_t count;
};

static struct code_address locate(struct library_list *list, uintptr_t address) {
    struct code_segment *segment = segment_at(address);
    if (!segment) return (struct code_address){0};
    if (!segment->place && list->count < MOST_SAMPLED_LIBRARIES && list->end + strlen(segment->path) < list->limit) {
        list->end = stpcpy(list->end, segment->path) + 1;
        segment->place = ++list->count;
    }
    return (struct code_address){(uint32_t)(address - segment->base), segment->place};
}

static void report_samples(struct sample_reply *reply) {
    struct library_list list = {reply->libraries, .limit = reply->libraries + sizeof reply->libraries};
    reply->count = taken_count < MOST_PC_SAMPLES ? taken_count : MOST_PC_SAMPLES;
    for (size_t i = 0; i < reply->count; i++) {
        reply->samples[i] = taken[i].sample;
        reply->samples[i].at = locate(&list, taken[i].at);
        reply->samples[i].caller = locate(&list, taken[i].caller);
    }
}

static double cpu_seconds(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void add_usage(struct sample_reply *reply, int sign) {
    struct rusage all = {0}, own = {0};
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    reply->page_faults += sign * (all.ru_minflt + all.ru_majflt);
    reply->sleeps += sign * own.ru_nvcsw;
    reply->cpu_seconds += sign * cpu_seconds(CLOCK_PROCESS_CPUTIME_ID);
    reply->main_cpu_seconds += sign * cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
}

bool sampler_run(const struct request *request, const char *folder, struct sample_reply *reply, struct error *err) {
    static timer_t timers[MOST_THREADS + 1];
    memset(reply, 0, sizeof *reply);
    segment_count = 0;
    taken_count = 0;
    dl_iterate_phdr(add_segments, (void *)folder);
    if (request->interval > 0) {
        if (!install_handler(err)) return false;
        reply->threads = start_timers(timers, request->interval);
    }
    add_usage(reply, -1);
    bool ok = timing_run(request, &reply->run, err);
    add_usage(reply, 1);
    for (unsigned i = 0; i < reply->threads; i++) timer_delete(timers[i]);
    report_samples(reply);
    return ok;
}
