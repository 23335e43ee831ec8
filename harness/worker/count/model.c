#include "harness/worker/count/model.h"

#include <sys/mman.h>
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

void *model_map(size_t bytes) {
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room == MAP_FAILED ? NULL : room;
}

bool model_open(struct model *model) {
    model->caches =
        (struct caches){.buffers_start = buffers_start, .buffers_end = buffers_end, .trusts_empty_ways = true};
    return !nanoseconds_for_call || (caches_open(&model->caches, &plan) && predictor_open(&model->predictor));
}

/* Most accesses are to the line that their set saw last, and change nothing. */
static inline void access_plainly(struct caches *caches, const struct cache_level first, unsigned shift,
                                  const struct modelled_block *block, const uint64_t *addresses, uint64_t *events) {
    for (size_t i = 0, count = block->access_count; i < count; i++) {
        uint64_t address = addresses[i], bytes = block->accesses[i].bytes, line = address >> shift;
        if (__builtin_expect((address + bytes - 1) >> shift != line, 0))
            caches_access(caches, address, bytes, events);
        else if (first.lines[(line & first.set_mask) * first.ways] != line)
            caches_access_line(caches, line, events);
    }
}

static inline void follow_branch(struct predictor *predictor, const uint8_t *data, struct modelled_block *next,
                                 bool is_recorded) {
    struct modelled_block *last = predictor->last;
    if (last && last->ending != ENDS_PREDICTABLY &&
        predictor_misses(predictor, (uint64_t)((uint8_t *)last - data), next, (uint64_t)((uint8_t *)next - data)))
        last->events[MISPREDICTIONS] += is_recorded;
    predictor->last = next;
}

static void simulate(struct model *model, uint8_t *data, const uint64_t *word, const uint64_t *end, bool is_recorded) {
    struct caches *caches = &model->caches;
    const struct cache_level first = caches->levels[0];
    const unsigned shift = caches->line_shift;
    const bool predicts = !plan.caches_only;
    uint64_t unrecorded[MODELLED_EVENT_COUNT] = {0};
    while (word < end) {
        struct modelled_block *block = (void *)(data + *word++);
        uint64_t *events = is_recorded ? block->events : unrecorded;
        if (predicts) follow_branch(&model->predictor, data, block, is_recorded);
        if (block->is_irregular) {
            word = caches_access_irregular(caches, block, word, model->thread_pointer, events);
        } else {
            access_plainly(caches, first, shift, block, word, events);
            word += block->access_count;
        }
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
    simulate(model, data, records, end, is_recorded);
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
    if (!nanoseconds_for_call) return;
    if (!model->period && model->modelled_pieces < model->pieces) plan_windows(model);
    /* What was modelled whole once is so again, though the machine be slower now. */
    bool is_whole = !model->period && model->modelled_pieces;
    model->nanoseconds = is_whole ? -nanoseconds_for_call : 0;
    model->pieces = model->modelled_pieces = model->words = model->recorded_words = 0;
    model->predictor.last = NULL;
    if (is_cold) caches_evict_buffers(&model->caches);
}
