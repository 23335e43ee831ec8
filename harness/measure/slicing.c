#include "harness/measure/slicing.h"

#include "harness/measure/parts.h"
#include "harness/measure/turns.h"

#include <math.h>

/* Whole turns of shorter calls lie close enough together. */
static const double SHORTEST_CALL = 4e-3;
/* The calls have been timed only once or twice, and a machine may swing by nearly this much. */
static const double LARGEST_RATIO = 2.5;

bool slicing_applies(const struct trial *trial) {
    if (!trial->served.slices || !trial->engine->send || trial->count != 2 || trial->rounds.code_moves) return false;
    double shortest = fmin(trial->samples[HEAD].side->call_seconds, trial->samples[BASE].side->call_seconds);
    return shortest >= SHORTEST_CALL && trial_longest_call(trial) < LARGEST_RATIO * shortest;
}

static bool open_twin(struct trial *trial) {
    const struct side *head = trial->samples[HEAD].side;
    if (!pages_open_twin(&trial->pages, head->topology, head->placement)) return false;
    struct pages twin = pages_twin(&trial->pages);
    for (size_t i = 0; i < trial->count; i++) pages_load(&twin, trial->samples[i].side->data);
    return true;
}

/* Inputs that come from memory must not be shared, or the side that is ahead would fetch them for the other. Those that
 * stay in the last-level cache must be, or two copies would push each other out. */
static enum twin_use twin_use(const struct trial *trial) {
    const struct side *head = trial->samples[HEAD].side;
    uint64_t cache = topology_cache_bytes(head->topology, HWLOC_OBJ_L3CACHE, head->placement->cpus);
    return !head->cold && trial->pages.size <= cache / 2 ? TWIN_FOR_OUTPUTS : TWIN_FOR_ALL;
}

static bool offer_twin(struct sample *sample, struct error *err) {
    return worker_open(&sample->side->worker, NULL, sample->trial->pages.twin_fd, sample->side->timeout, err);
}

bool slicing_prepare(struct trial *trial, struct error *err) {
    if (!trial->pages.twin_base && !open_twin(trial)) return true;
    size_t first = random_below(&trial->random, 2);
    for (size_t i = 0; i < 2; i++) {
        struct sample *sample = &trial->samples[i ^ first];
        if (!turns_step(offer_twin, sample, err)) return false;
        if (!sample->side->worker.reply.count) return true;
        sample->twin = i ? twin_use(trial) : TWIN_FOR_NONE;
    }
    trial->is_sliced = true;
    return true;
}

static struct pages pages_of(const struct sample *sample) {
    return sample->twin ? pages_twin(&sample->trial->pages) : sample->trial->pages;
}

static bool run_at_once(struct trial *trial, struct sample **order, struct error *err) {
    struct handover *handover = pages_handover(&trial->pages);
    atomic_store(&handover->turn, 1);
    for (unsigned place = 0; place < 2; place++) atomic_store(&handover->finished[place], false);
    for (unsigned place = 0; place < 2; place++) {
        order[place]->place = place;
        worker_resume(&order[place]->side->worker);
        if (!trial->engine->send(order[place], err)) return false;
    }
    trial->unverified |= 1U << HEAD | 1U << BASE;
    for (unsigned place = 0; place < 2; place++) {
        trial->current = order[place]->index;
        if (!trial->engine->await(order[place], err)) return false;
    }
    worker_pause(&order[0]->side->worker);
    return true;
}

/* Long calls are checked, as in turns_run_side(). */
bool slicing_run(struct trial *trial, struct sample **order, struct error *err) {
    bool is_checked = trial_longest_call(trial) >= LONG_CALL_SECONDS;
    for (size_t i = 0; i < 2; i++) {
        /* One copy of the pages may be the faster, so the sides swap them. */
        order[i]->twin = order[i]->twin ? TWIN_FOR_NONE : twin_use(trial);
        struct pages pages = pages_of(order[i]);
        if (is_checked) pages_poison(&pages, order[i]->side->data, AFTER_TIMING);
    }
    if (!run_at_once(trial, order, err)) return false;
    for (size_t i = 0; i < 2 && is_checked; i++) {
        struct pages pages = pages_of(order[i]);
        order[i]->last_call_checked = true;
        if (order[i]->computes_nothing || verify_outputs(&pages, order[i]->side->data, AFTER_TIMING, err)) continue;
        trial->current = order[i]->index;
        return fail_context(err, "%s", order[i]->again);
    }
    return true;
}
