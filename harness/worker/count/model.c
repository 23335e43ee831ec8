#include "harness/worker/count/model.h"

#include <time.h>

/* In pieces of the log. The longest window has several times as many accesses as a second-level cache has lines. */
enum { SHORTEST_WINDOW = 4, LONGEST_WINDOW = 64, WANTED_WINDOWS = 16, WARMING_PART = 4 };

static struct count_plan plan;
static int64_t nanoseconds_for_call;
static uintptr_t buffers_start, buffers_end;
static bool is_cold;

void model_configure(const struct count_plan *wanted, const char *buffers, size_t size, bool cold) {
    plan = *wanted;
    nanoseconds_for_call = plan.model_seconds < 1e6 ? (int64_t)(plan.model_seconds * 1e9 / 2) : INT64_MAX / 2;
    buffers_start = (uintptr_t)buffers;
    buffers_end = buffers_start + size;
    is_cold = cold;
}

bool model_is_wanted(void) {
    return nanoseconds_for_call > 0;
}

bool model_open(struct model *model) {
    model->caches =
        (struct caches){.buffers_start = buffers_start, .buffers_end = buffers_end, .trusts_empty_ways = true};
    return !model_is_wanted() || (caches_open(&model->caches, &plan) && predictor_open(&model->predictor));
}

static void follow_branches(struct predictor *predictor, uint8_t *data, const uint64_t *record, const uint64_t *end,
                            bool is_recorded) {
    while (record < end) {
        struct modelled_block *last = predictor->last, *next = (void *)(data + *record);
        if (last && last->ending != ENDS_PREDICTABLY &&
            predictor_misses(predictor, (uint64_t)((uint8_t *)last - data), next, *record))
            last->accesses.events[MISPREDICTIONS] += is_recorded;
        predictor->last = next;
        record += next->record_words;
    }
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The start of a window only refills the caches. */
void model_read(struct model *model, uint8_t *data, const uint64_t *records, const uint64_t *end) {
    uint64_t place = model->period ? model->pieces % model->period : 0;
    bool is_wanted = model->period ? place < model->window : model->nanoseconds < nanoseconds_for_call;
    bool is_recorded = !model->period || place >= model->window / WARMING_PART;
    model->pieces++;
    model->words += (uint64_t)(end - records);
    if (!is_wanted) {
        model->predictor.last = NULL;
        return;
    }
    int64_t start = now();
    caches_read(&model->caches, data, records, end, is_recorded);
    if (!plan.caches_only) follow_branches(&model->predictor, data, records, end, is_recorded);
    model->nanoseconds += now() - start;
    model->modelled_pieces++;
    if (is_recorded) model->recorded_words += (uint64_t)(end - records);
}

static void plan_windows(struct model *model) {
    uint64_t window = model->modelled_pieces / WANTED_WINDOWS;
    model->window = window < SHORTEST_WINDOW ? SHORTEST_WINDOW : window > LONGEST_WINDOW ? LONGEST_WINDOW : window;
    model->period = model->window * model->pieces / model->modelled_pieces;
    model->caches.trusts_empty_ways = is_cold;
}

void model_end_call(struct model *model) {
    if (!model_is_wanted()) return;
    if (!model->period && model->modelled_pieces < model->pieces) plan_windows(model);
    /* What was modelled whole once is so again, though the machine be slower now. */
    bool is_whole = !model->period && model->modelled_pieces;
    model->nanoseconds = is_whole ? -nanoseconds_for_call : 0;
    model->pieces = model->modelled_pieces = model->words = model->recorded_words = 0;
    model->predictor.last = NULL;
    if (is_cold) caches_evict_buffers(&model->caches);
}
