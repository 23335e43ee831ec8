/* Linux's software events are read directly: PAPI cannot make them follow threads on a machine without a PMU, and
 * silently reads 0 for switches and migrations. Everything else goes to PAPI first. Where PAPI lacks an event, as it
 * lacks all on a CPU newer than its libpfm, Linux's generic event of the same meaning is read directly. */
#include "harness/worker/parts.h"

#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SOFTWARE(config) "PERF_COUNT_SW_" #config, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config
#define HARDWARE(config) "PERF_COUNT_HW_" #config, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config
#define READ_MISSES(cache) NULL, PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16

static const struct linux_event {
    const char *names[3]; /* as PAPI has them, without "perf::" */
    const char *long_name;
    uint32_t type;
    uint64_t config;
} linux_events[] = {
    {{"TASK-CLOCK"}, SOFTWARE(TASK_CLOCK)},
    {{"CPU-CLOCK"}, SOFTWARE(CPU_CLOCK)},
    {{"PAGE-FAULTS", "FAULTS"}, SOFTWARE(PAGE_FAULTS)},
    {{"MINOR-FAULTS"}, SOFTWARE(PAGE_FAULTS_MIN)},
    {{"MAJOR-FAULTS"}, SOFTWARE(PAGE_FAULTS_MAJ)},
    {{"CONTEXT-SWITCHES", "CS"}, SOFTWARE(CONTEXT_SWITCHES)},
    {{"CPU-MIGRATIONS", "MIGRATIONS"}, SOFTWARE(CPU_MIGRATIONS)},
    {{"PAPI_TOT_CYC", "CYCLES", "CPU-CYCLES"}, HARDWARE(CPU_CYCLES)},
    {{"PAPI_TOT_INS", "INSTRUCTIONS"}, HARDWARE(INSTRUCTIONS)},
    {{"PAPI_REF_CYC", "REF-CYCLES"}, HARDWARE(REF_CPU_CYCLES)},
    {{"PAPI_BR_INS", "BRANCHES", "BRANCH-INSTRUCTIONS"}, HARDWARE(BRANCH_INSTRUCTIONS)},
    {{"PAPI_BR_MSP", "BRANCH-MISSES"}, HARDWARE(BRANCH_MISSES)},
    /* Which cache these two mean depends on the CPU, so they stand for no preset. */
    {{"CACHE-REFERENCES"}, HARDWARE(CACHE_REFERENCES)},
    {{"CACHE-MISSES"}, HARDWARE(CACHE_MISSES)},
    {{"PAPI_L1_LDM", "L1-DCACHE-LOAD-MISSES"}, READ_MISSES(L1D)},
    {{"PAPI_L1_ICM", "L1-ICACHE-LOAD-MISSES"}, READ_MISSES(L1I)},
    {{"PAPI_TLB_IM", "ITLB-LOAD-MISSES"}, READ_MISSES(ITLB)},
};

static const char LOST[] = "the counter could not be read; another program may have taken the PMU";

static struct {
    enum { FROM_NOWHERE, FROM_PERF, FROM_RUSAGE, FROM_PAPI } source;
    int fd;
} counters[MOST_COUNTERS];
static size_t counter_count;
static const struct counter_module *papi; /* once it counts something */
static int leader = -1;                   /* of the hardware events that are read directly */
static int watched[2 * MOST_COUNTERS];    /* see watch_descriptors() */
static size_t watched_count;

/* The modifiers that ask for the kernel's share too change nothing for a software event. */
static bool names_event(const char *text, const struct linux_event *event, const char *name) {
    if (!name || strncasecmp(text, name, strlen(name)) != 0) return false;
    return !text[strlen(name)] || (event->type == PERF_TYPE_SOFTWARE && text_equal(text + strlen(name), ":u=1:k=1"));
}

static const struct linux_event *find_linux_event(const char *name) {
    if (strncasecmp(name, "perf::", 6) == 0) name += 6;
    for (const struct linux_event *event = linux_events; event < linux_events + ARRAY_LEN(linux_events); event++)
        for (size_t i = 0; i < ARRAY_LEN(event->names); i++)
            if (names_event(name, event, event->names[i]) || names_event(name, event, event->long_name)) return event;
    return NULL;
}

static void set_absent(struct counter_state *state, const char *what, const char *why) {
    state->state = COUNTER_ABSENT;
    snprintf(state->reason, sizeof state->reason, "%.90s: %.160s", what, why);
}

/* Hardware events form one pinned group, which Linux counts all the time or not at all. */
static void open_linux_event(size_t index, const struct linux_event *event, struct counter_state *state) {
    bool hardware = event->type != PERF_TYPE_SOFTWARE;
    *state = (struct counter_state){.state = COUNTER_COUNTING};
    /* perf shows switches only to root; getrusage shows them to all. */
    if (!hardware && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES) {
        counters[index].source = FROM_RUSAGE;
        return;
    }
    struct perf_event_attr wanted = {
        .type = event->type,
        .size = sizeof wanted,
        .config = event->config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = 1,
        .pinned = hardware && leader < 0,
        .exclude_kernel = hardware || event->config != PERF_COUNT_SW_CPU_MIGRATIONS, /* which happen nowhere else */
        .exclude_hv = hardware,
    };
    int fd = (int)syscall(SYS_perf_event_open, &wanted, 0, -1, hardware ? leader : -1, PERF_FLAG_FD_CLOEXEC);
    state->nanoseconds =
        !hardware && (event->config == PERF_COUNT_SW_TASK_CLOCK || event->config == PERF_COUNT_SW_CPU_CLOCK);
    counters[index].fd = fd;
    if (fd >= 0) {
        counters[index].source = FROM_PERF;
        if (wanted.pinned) leader = fd;
    } else if (hardware && leader >= 0) {
        state->state = COUNTER_DEFERRED; /* first in a later pass, it will either count or show its reason */
    } else if (hardware && errno != EACCES && errno != EPERM) {
        set_absent(state, "this CPU or virtual machine does not offer it, through PAPI or perf", strerror(errno));
    } else {
        set_absent(state, "perf_event_open was refused; see the sysctl kernel.perf_event_paranoid", strerror(errno));
    }
}

static void open_papi_event(size_t index, const struct worker_job *job, struct counter_state *state) {
    void *library = dlopen(job_get(job, "counter_module", 0), RTLD_NOW | RTLD_LOCAL);
    const struct counter_module *module = library ? dlsym(library, "papi_counters") : NULL;
    if (!module) {
        set_absent(state, "this build cannot load PAPI", dlerror());
        return;
    }
    module->add(job_get(job, "counter", index), state);
    if (state->state != COUNTER_COUNTING) return;
    counters[index].source = FROM_PAPI;
    papi = module;
}

/* When another user of the PMU displaces a pinned event, reading it gives no data from then on. PAPI drops that error
 * for events that follow threads, and returns its previous values. So we read its descriptors ourselves as well. */
static void watch_descriptors(void) {
    SCRATCH_ARENA(arena);
    struct strings names;
    folder_list(&arena, &names, "/proc/self/fd", ERROR_IGNORED);
    for (size_t i = 0; i < names.count && watched_count < ARRAY_LEN(watched); i++) {
        char target[32] = "";
        if (readlink(path_join(&arena, "/proc/self/fd", names.items[i]), target, sizeof target - 1) > 0 &&
            text_equal(target, "anon_inode:[perf_event]"))
            watched[watched_count++] = (int)strtol(names.items[i], NULL, 10);
    }
}

size_t counters_open(const struct worker_job *job, struct counter_state *states) {
    for (const char *name; (name = job_get(job, "counter", counter_count)); counter_count++) {
        const struct linux_event *event = find_linux_event(name);
        states[counter_count] = (struct counter_state){.state = COUNTER_COUNTING};
        if (event && event->type == PERF_TYPE_SOFTWARE)
            open_linux_event(counter_count, event, &states[counter_count]);
        else
            open_papi_event(counter_count, job, &states[counter_count]);
    }
    for (size_t i = 0; i < counter_count; i++) {
        const struct linux_event *event = find_linux_event(job_get(job, "counter", i));
        if (!event || event->type == PERF_TYPE_SOFTWARE || states[i].state != COUNTER_ABSENT) continue;
        /* PAPI's group and ours might not fit in the PMU together. */
        states[i].state = COUNTER_DEFERRED;
        if (!papi) open_linux_event(i, event, &states[i]);
    }
    struct error err;
    if (papi) watch_descriptors();
    if (!papi || papi->start(&err)) return counter_count;
    watched_count = 0;
    papi = NULL;
    for (size_t i = 0; i < counter_count; i++) {
        if (counters[i].source != FROM_PAPI) continue;
        counters[i].source = FROM_NOWHERE;
        set_absent(&states[i], "PAPI cannot start it", err.cause);
    }
    return counter_count;
}

static bool add_own_readings(double *totals, int sign, struct error *err) {
    for (size_t i = 0; i < counter_count; i++) {
        struct rusage usage;
        struct {
            int64_t value, enabled, running;
        } count = {0};
        if (counters[i].source == FROM_PERF && read(counters[i].fd, &count, sizeof count) != sizeof count)
            return fail(err, ERR_SKIPPED, "%s", LOST);
        if (count.running < count.enabled - count.enabled / 100)
            return fail(err, ERR_SKIPPED, "the counter ran only part of the time, as on one kind of core of several");
        if (counters[i].source == FROM_RUSAGE && getrusage(RUSAGE_SELF, &usage) == 0)
            count.value = usage.ru_nvcsw + usage.ru_nivcsw;
        totals[i] += (double)(sign * count.value);
    }
    return true;
}

static bool add_papi_readings(double *totals, int sign, struct error *err) {
    long long values[MOST_COUNTERS] = {0};
    if (papi && !papi->read(values, err)) return false;
    for (size_t i = 0, next = 0; i < counter_count; i++)
        if (counters[i].source == FROM_PAPI) totals[i] += (double)(sign * values[next++]);
    for (size_t i = 0; sign > 0 && i < watched_count; i++)
        if (read(watched[i], values, sizeof values) == 0) return fail(err, ERR_SKIPPED, "%s", LOST);
    return true;
}

/* The hardware counters are read nearest to the calls, so that they see least of the reading itself. */
bool counters_add(double *totals, int sign, struct error *err) {
    if (sign < 0) return add_own_readings(totals, sign, err) && add_papi_readings(totals, sign, err);
    return add_papi_readings(totals, sign, err) && add_own_readings(totals, sign, err);
}
