#include "harness/worker/count/heap.h"
#include "harness/worker/count/translator.h"
#include "harness/worker/parts.h"

#include <cpuid.h>
#include <sys/single_threaded.h>
#include <time.h>
#include <unistd.h>

static _Atomic(const char *) absent, inexact;
static struct translator *main_translator;
static bool is_threaded;

void counts_give_up(const char *reason) {
    atomic_compare_exchange_strong(&absent, &(const char *){NULL}, reason);
}

void events_are_inexact(const char *reason) {
    atomic_compare_exchange_strong(&inexact, &(const char *){NULL}, reason);
}

static bool has_xsave(void) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(1, &a, &b, &c, &d) && (c & bit_OSXSAVE);
}

/* The kernel has been called before, so its libraries are loaded and it has shown whether it starts threads. */
static void begin(const struct worker_job *job, const char *pages, const struct count_plan *plan) {
    is_threaded = !__libc_single_threaded;
    if (!has_xsave()) counts_give_up("this CPU lacks the instruction xsave");
    if (is_threaded) events_are_inexact("its threads share the caches in an order that does not repeat");
    model_configure(plan, pages, job->pages_size, job->cold);
    libraries_note(job_get(job, "glue", 0), is_threaded);
    main_translator = translator_new();
    if (is_threaded && !absent) threads_capture();
}

/* Without stdio, whose buffers would change the heap between two calls. */
static struct {
    int file;
    off_t written;
    size_t used;
    bool failed;
    char buffer[1 << 16];
} output;

static void flush_output(void) {
    output.failed |= pwrite(output.file, output.buffer, output.used, output.written) != (ssize_t)output.used;
    output.written += (off_t)output.used;
    output.used = 0;
}

static void put(const void *bytes, size_t length) {
    if (output.used + length > sizeof output.buffer) flush_output();
    memcpy(output.buffer + output.used, bytes, length);
    output.used += length;
}

static void report_block(struct block *block, double scale) {
    struct reported_block reported = {
        block->start.address - block->library->base,
        block->bytes,
        block->instructions,
        (uint32_t)strlen(block->library->path),
        .executions = block->executions - block->reported_executions,
        .repeats = block->repeats - block->reported_repeats,
    };
    if (!reported.executions) return;
    if (memcmp(block->original, bytes_at(block->start.address), block->bytes) != 0)
        counts_give_up("it changes its own code");
    block->reported_executions += reported.executions;
    block->reported_repeats += reported.repeats;
    for (size_t i = 0; i < MODELLED_EVENT_COUNT; i++) {
        reported.events[i] = (uint64_t)((double)block->model.accesses.events[i] * scale);
        block->model.accesses.events[i] = 0;
    }
    put(&reported, sizeof reported);
    put(block->original, block->bytes);
    put(block->library->path, reported.path_length);
}

static void report_threads(struct count_report *report) {
    double words = 0, recorded_words = 0;
    for (struct translator *translator = translator_newest(); translator; translator = translator->older) {
        struct model *model = &translator->model;
        translator_lock(translator);
        dispatch_read_log(translator);
        double scale = model->recorded_words ? (double)model->words / (double)model->recorded_words : 0;
        for (struct block *block = translator->newest; block; block = block->older) report_block(block, scale);
        words += (double)model->words;
        recorded_words += (double)model->recorded_words;
        report->system_calls += translator->system_calls;
        translator->system_calls = 0;
        model_end_call(model);
        translator_unlock(translator);
    }
    report->modelled_share = words > 0 ? recorded_words / words : 0;
}

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static bool count(const struct worker_job *job, const char *pages, int file, void (*call)(void *), void *context) {
    struct count_plan plan;
    if (pread(file, &plan, sizeof plan, 0) != sizeof plan) return false;
    if (!main_translator && !absent) begin(job, pages, &plan);
    double start = cpu_seconds();
    if (absent)
        call(context);
    else if (!dispatch_call(main_translator, call, context))
        counts_give_up("it leaves the counted code, as by a jump out of a signal handler");
    struct count_report report = {.is_threaded = is_threaded || translator_newest() != main_translator};
    output.file = file;
    output.written = sizeof report;
    if (!absent) report_threads(&report);
    flush_output();
    report.seconds = cpu_seconds() - start;
    snprintf(report.absent, sizeof report.absent, "%s", absent ? absent : "");
    snprintf(report.inexact, sizeof report.inexact, "%s", inexact ? inexact : "");
    return !output.failed && pwrite(file, &report, sizeof report, 0) == sizeof report;
}

__attribute__((visibility("default"))) const struct count_module count_module = {heap_settle, count};
