/* The kernel's software events are read directly. PAPI cannot make them follow threads on a machine without a PMU,
 * and silently reads 0 for switches and migrations. Everything else goes to PAPI. */
#include "harness/worker/counters.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct software_event {
    const char *name, *long_name;
    uint64_t config;
} software_events[] = {
    {"TASK-CLOCK", "PERF_COUNT_SW_TASK_CLOCK", PERF_COUNT_SW_TASK_CLOCK},
    {"CPU-CLOCK", "PERF_COUNT_SW_CPU_CLOCK", PERF_COUNT_SW_CPU_CLOCK},
    {"PAGE-FAULTS", "PERF_COUNT_SW_PAGE_FAULTS", PERF_COUNT_SW_PAGE_FAULTS},
    {"FAULTS", "FAULTS", PERF_COUNT_SW_PAGE_FAULTS},
    {"MINOR-FAULTS", "PERF_COUNT_SW_PAGE_FAULTS_MIN", PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"MAJOR-FAULTS", "PERF_COUNT_SW_PAGE_FAULTS_MAJ", PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"CONTEXT-SWITCHES", "PERF_COUNT_SW_CONTEXT_SWITCHES", PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"CS", "CS", PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"CPU-MIGRATIONS", "PERF_COUNT_SW_CPU_MIGRATIONS", PERF_COUNT_SW_CPU_MIGRATIONS},
    {"MIGRATIONS", "MIGRATIONS", PERF_COUNT_SW_CPU_MIGRATIONS},
};

static struct {
    enum { FROM_NOWHERE, FROM_PERF, FROM_RUSAGE, FROM_PAPI } source;
    int fd;
} counters[MOST_COUNTERS];
static size_t counter_count;
static const struct counter_module *papi; /* once it counts something */

static bool names_event(const char *text, const char *name) {
    size_t length = strlen(name);
    return strncasecmp(text, name, length) == 0 && (!text[length] || text_equal(text + length, ":u=1:k=1"));
}

static const struct software_event *find_software_event(const char *name) {
    if (strncasecmp(name, "perf::", 6) == 0) name += 6;
    for (size_t i = 0; i < ARRAY_LEN(software_events); i++)
        if (names_event(name, software_events[i].name) || names_event(name, software_events[i].long_name))
            return &software_events[i];
    return NULL;
}

static void set_absent(struct counter_state *state, const char *what, const char *why) {
    state->state = COUNTER_ABSENT;
    snprintf(state->reason, sizeof state->reason, "%.90s: %.160s", what, why);
}

static void open_software_event(size_t index, uint64_t config, struct counter_state *state) {
    /* perf shows switches only to root; getrusage shows them to all. */
    if (config == PERF_COUNT_SW_CONTEXT_SWITCHES) {
        counters[index].source = FROM_RUSAGE;
        return;
    }
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = config,
        .inherit = 1,
        .exclude_kernel = config != PERF_COUNT_SW_CPU_MIGRATIONS, /* which happen nowhere else */
    };
    counters[index].fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    state->nanoseconds = config == PERF_COUNT_SW_TASK_CLOCK || config == PERF_COUNT_SW_CPU_CLOCK;
    if (counters[index].fd >= 0)
        counters[index].source = FROM_PERF;
    else
        set_absent(state, "perf_event_open was refused; see the sysctl kernel.perf_event_paranoid", strerror(errno));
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

size_t counters_open(const struct worker_job *job, struct counter_state *states) {
    for (const char *name; (name = job_get(job, "counter", counter_count)); counter_count++) {
        const struct software_event *event = find_software_event(name);
        states[counter_count] = (struct counter_state){.state = COUNTER_COUNTING};
        if (event)
            open_software_event(counter_count, event->config, &states[counter_count]);
        else
            open_papi_event(counter_count, job, &states[counter_count]);
    }
    struct error err;
    if (!papi || papi->start(&err)) return counter_count;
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
        int64_t value = 0;
        if (counters[i].source == FROM_PERF && read(counters[i].fd, &value, sizeof value) != sizeof value)
            return fail(err, ERR_SKIPPED, "the counter could not be read");
        if (counters[i].source == FROM_RUSAGE && getrusage(RUSAGE_SELF, &usage) == 0)
            value = usage.ru_nvcsw + usage.ru_nivcsw;
        totals[i] += (double)(sign * value);
    }
    return true;
}

static bool add_papi_readings(double *totals, int sign, struct error *err) {
    long long values[MOST_COUNTERS] = {0};
    if (papi && !papi->read(values, err)) return false;
    for (size_t i = 0, next = 0; i < counter_count; i++)
        if (counters[i].source == FROM_PAPI) totals[i] += (double)(sign * values[next++]);
    return true;
}

/* The hardware counters are read nearest to the calls, so that they see least of the reading itself. */
bool counters_add(double *totals, int sign, struct error *err) {
    if (sign < 0) return add_own_readings(totals, sign, err) && add_papi_readings(totals, sign, err);
    return add_papi_readings(totals, sign, err) && add_own_readings(totals, sign, err);
}
