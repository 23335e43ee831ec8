#include "harness/measure/trial.h"

#include "base/clock.h"
#include "base/supervisor.h"
#include "harness/measure/parts.h"
#include "harness/measure/set_up.h"
#include "harness/measure/turns.h"

#include <math.h>

/* Pages of this size take longer to make than a pair lives, and average out their own placement, so they are reused. */
enum { LARGE_PAGES_SIZE = 16 << 20, TRIALS_ON_LARGE_PAGES = 32 };
/* Free in every Linux address space of 47 bits or more, sanitized ones too. Elsewhere the wish is just not granted. */
static const uintptr_t FIRST_ADDRESS = 0x200000000000, ADDRESS_CHOICES = 1 << 20, ADDRESS_STEP = 2 << 20;

static bool open_pages(struct trial *trial, struct error *err) {
    const struct side *head = trial->samples[HEAD].side;
    struct pages *pages = &trial->pages;
    struct dataset *data[MOST_SIDES] = {0};
    for (size_t i = 0; i < trial->count; i++) data[i] = trial->samples[i].side->data;
    /* Only once, since it compares all the sides' inputs. */
    if (!pages->size) pages->size = pages_lay_out(data, trial->count, !trial->private_buffers);
    if (pages->size < LARGE_PAGES_SIZE || !trial->interleaved || trial->number % TRIALS_ON_LARGE_PAGES == 0)
        pages_close(pages);
    if (!pages->base) {
        if (!pages_open(pages, pages->size, head->topology, head->placement, err)) return false;
        for (size_t i = 0; i < trial->count; i++) pages_load(pages, data[i]);
    }
    /* Cache ways and TLB sets are chosen by virtual address too. */
    if (trial->interleaved)
        pages->worker_address = FIRST_ADDRESS + ADDRESS_STEP * random_below(&trial->random, ADDRESS_CHOICES);
    return true;
}

/* Damage to an input or a fence lasts, so the check after timing finds it in any case. Looking now only tells which
 * side did it, and after the first trial that is not worth reading large inputs for. */
static bool check_before_timing(struct sample *sample, unsigned round, const char *context, struct error *err) {
    struct trial *trial = sample->trial;
    if (!turns_checked_step(trial->engine->call, sample, round, context, err)) return false;
    if (sample->computes_nothing || (trial->number && trial->pages.size >= LARGE_PAGES_SIZE)) return true;
    if (!verify_untouched(&trial->pages, sample->side->data, true, err))
        return context && fail_context(err, "%s", context);
    /* Of three sides, two may share a buffer that this one lacks. */
    trial->unverified = trial->count > 2 ? trial->unverified & ~(1U << sample->index) : 0;
    return true;
}

/* For the sides that are alive at once. A buffer that they share is read only once. */
static bool check_after_timing(struct trial *trial, struct sample **group, size_t size, struct error *err) {
    for (size_t i = 0; i < size; i++)
        if (!group[i]->last_call_checked &&
            !turns_checked_step(trial->engine->call, group[i], AFTER_TIMING, group[i]->again, err))
            return false;
    for (size_t i = 0; i < size; i++) {
        const struct sample *sample = group[i];
        if (sample->computes_nothing || verify_untouched(&trial->pages, sample->side->data, size == 1, err)) continue;
        trial->current = sample->index;
        return !sample->only_timed_calls && fail_context(err, "%s", sample->again);
    }
    return true;
}

static bool start_side(struct sample *sample, struct error *err) {
    const struct engine *engine = sample->trial->engine;
    if (!turns_step(engine->start, sample, err)) return false;
    if (!sample->only_timed_calls && !check_before_timing(sample, BEFORE_TIMING, NULL, err)) return false;
    sample->first_call = side_own_seconds(sample->side, 0);
    if (!sample->trial->interleaved || sample->trial->number) return true;
    /* A kernel that works only the first time would otherwise be calibrated as a fast one. */
    return check_before_timing(sample, AFTER_TIMING, "in a second call", err) &&
           turns_step(engine->calibrate, sample, err);
}

double trial_set_up_seconds(const struct trial *trial) {
    double seconds = 0;
    for (size_t i = 0; i < trial->count; i++) seconds += trial->samples[i].side->set_up_seconds;
    return seconds;
}

double trial_longest_call(const struct trial *trial) {
    double longest = 0;
    for (size_t i = 0; i < trial->count; i++) longest = fmax(longest, trial->samples[i].side->call_seconds);
    return longest;
}

static bool tear_down(struct sample *sample, struct error *err) {
    return side_tear_down(sample->side, err);
}

/* For the sides that are alive at once: all of them, or one. */
static bool run_together(struct trial *trial, struct sample **group, size_t size, double begun, struct error *err) {
    for (size_t i = 0; i < size; i++)
        if (!start_side(group[i], err)) return false;
    if (!trial->number) trial->set_up = clock_now() - begun;
    if (trial->interleaved ? !turns_take(trial, group, size, err) : !turns_run_side(group[0], err)) return false;
    if (!check_after_timing(trial, group, size, err)) return false;
    for (size_t i = 0; i < size; i++)
        if (!turns_step(trial->engine->finish, group[i], err)) return false;
    for (size_t i = 0; i < size; i++)
        if (!turns_step(tear_down, group[i], err)) return false;
    return true;
}

bool trial_run(struct trial *trial, struct error *err) {
    struct sample *order[MOST_SIDES];
    double begun = clock_now();
    trial->interleaved = trial->engine->interleaves && trial->count > 1;
    trial->current = HEAD;
    trial->unverified = 0;
    trial->served = trial->wanted;
    trial->wanted = (struct trial_plan){0};
    for (size_t i = 0; i < MOST_SIDES; i++) order[i] = &trial->samples[i];
    turns_shuffle(trial, order, trial->count);
    bool ok = open_pages(trial, err);
    for (size_t first = 0, size = trial->interleaved ? trial->count : 1; ok && first < trial->count; first += size) {
        ok = run_together(trial, order + first, size, begun, err);
        for (size_t i = first; i < first + size; i++) {
            if (trial->engine->stop) trial->engine->stop(order[i]);
            side_stop(order[i]->side);
            arena_free(&order[i]->held);
        }
        supervisor_end_descendants();
    }
    trial->seconds = clock_now() - begun;
    if (ok && trial->interleaved) {
        double set_up = trial->seconds - trial->turns_seconds;
        trial->set_up = trial->number ? fmin(trial->set_up, set_up) : set_up;
    }
    return ok;
}

enum damage trial_damage(const struct trial *trial) {
    if (!trial->unverified ||
        verify_untouched(&trial->pages, trial->samples[trial->current].side->data, true, ERROR_IGNORED))
        return NO_DAMAGE;
    bool others_ran = trial->unverified & ~(1U << trial->current);
    return trial->interleaved && !trial->private_buffers && others_ran ? DAMAGE_BY_ANY_SIDE : DAMAGE_BY_FAILED_SIDE;
}
