#include "harness/measure/driver.h"

#include "base/clock.h"
#include "base/supervisor.h"
#include "harness/measure/tally.h"

#include <math.h>

/* A first process that took longer than this was not slowed much by cold caches, and is too dear to leave out. */
static const double LONGEST_WARM_UP = 0.5;
/* A failure repeats if it comes so many times in a row, or so many times in all and in over a third of the trials. */
enum { FAILURES_IN_A_ROW = 3, FAILURES_IN_ALL = 5 };

struct driver {
    struct arena *arena; /* the result's */
    struct arena *scratch;
    struct tally head;
    struct experiment *experiment;
    struct trial trial;
    double start, longest; /* seconds */
    bool is_warm, is_done;
    size_t dropped, dropped_in_a_row;
    struct error unexplained; /* damage to a shared buffer, until another side than the head repeats it */
};

/* A side whose verdict is reached still takes part, but gives no more evidence. */
static bool compare_sides(struct driver *driver, bool out_of_time, struct error *err) {
    driver->is_done = true;
    for (size_t i = BASE; i < driver->trial.count; i++) {
        struct evidence *evidence = driver->experiment->evidence[i];
        if (evidence_verdict(evidence)) continue;
        driver->trial.current = i;
        if (!evidence_add(evidence, &driver->trial, HEAD, i, out_of_time, err)) return false;
        const struct comparison *verdict = evidence_verdict(evidence);
        driver->is_done &= verdict != NULL;
        driver->head.shows_tail |= verdict && verdict->usual_ratio > 0;
    }
    return true;
}

static bool count_trial(struct driver *driver, double took, struct error *err) {
    const struct experiment *experiment = driver->experiment;
    struct trial *trial = &driver->trial;
    const struct sample *head = &trial->samples[HEAD];
    bool warms_up = trial->engine->warms_up && !driver->is_warm && took <= LONGEST_WARM_UP * (double)trial->count;
    driver->is_warm = true;
    driver->dropped_in_a_row = 0;
    if (warms_up) return true;
    trial->number++;
    tally_add(&driver->head, head);
    driver->longest = fmax(driver->longest, took);
    double elapsed = clock_now() - driver->start, left = trial->budget - elapsed;
    if (trial->count > 1) return compare_sides(driver, 1.5 * fmax(elapsed / (double)trial->number, took) > left, err);
    driver->is_done = !head->result.metric_count || trial->number >= experiment->most ||
                      (trial->number >= experiment->least && driver->longest > left);
    return true;
}

/* False if the failure stands. If any side may have damaged a shared buffer, the trials go on with none shared, where
 * the one that does it again fails its own check. */
static bool drop_trial(struct driver *driver, double took, const struct error *err) {
    struct trial *trial = &driver->trial;
    if (!error_ends_one_case(err)) return false;
    enum damage damage = trial_damage(trial);
    bool unclear = damage == DAMAGE_BY_ANY_SIDE;
    driver->dropped++;
    driver->dropped_in_a_row += !unclear;
    bool repeats = driver->dropped_in_a_row >= FAILURES_IN_A_ROW ||
                   (driver->dropped >= FAILURES_IN_ALL && 2 * driver->dropped > trial->number);
    if (!unclear && (trial->current == HEAD || repeats)) return false;
    pages_close(&trial->pages);
    if (damage == DAMAGE_BY_FAILED_SIDE) driver->unexplained.kind = ERR_NONE;
    if (unclear) {
        driver->unexplained = *err;
        trial->private_buffers = true;
        trial->pages.size = 0;
    }
    driver->start += took;
    driver->experiment->note =
        arena_printf(driver->arena, "%zu %s dropped and taken again, after %s: %s", driver->dropped,
                     driver->dropped == 1 ? "pair was" : "pairs were",
                     unclear ? "one of the builds damaged a buffer that they shared" : "the other build failed",
                     text_clean(driver->scratch, text_until(driver->scratch, err->cause, "\n")));
    return true;
}

/* The head is not known to be wrong, but it may be, so it must not pass. */
static bool fail_unexplained(struct driver *driver, struct error *err) {
    *err = driver->unexplained;
    err->kind = ERR_FAILED;
    driver->trial.current = HEAD;
    return fail_context(err, "this build or the other, once, on buffers that they shared");
}

static bool take_trial(struct driver *driver, struct error *err) {
    SCRATCH_ARENA(arena);
    struct trial *trial = &driver->trial;
    trial->elapsed = clock_now() - driver->start;
    for (size_t i = 0; i < trial->count; i++)
        trial->samples[i] =
            (struct sample){trial, driver->experiment->sides[i], i, &arena, .again = "after repeated calls"};
    trial->samples[HEAD].is_observed = !trial->number;
    for (size_t i = BASE; i < trial->count; i++) evidence_plan(driver->experiment->evidence[i], trial);
    return trial_run(trial, err) ? count_trial(driver, trial->seconds, err) : drop_trial(driver, trial->seconds, err);
}

bool driver_run(struct arena *arena, struct case_result *result, struct experiment *experiment, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct driver *driver = arena_alloc(&scratch, 1, sizeof *driver);
    struct trial *trial = &driver->trial;
    supervisor_end_descendants(); /* those of the build */
    driver->arena = arena;
    driver->scratch = &scratch;
    driver->head = (struct tally){arena, &scratch, .result = result};
    driver->experiment = experiment;
    driver->start = clock_now();
    trial->engine = experiment->engine;
    trial->random = random_from_text(hash_random_hex(&scratch, 8));
    trial->budget = experiment->deadline - driver->start;
    trial->count = experiment->count;
    bool ok = true;
    while (ok && !driver->is_done) ok = take_trial(driver, err);
    if (ok && driver->unexplained.kind) ok = fail_unexplained(driver, err);
    experiment->failed_side = trial->current;
    if (ok) tally_finish(&driver->head);
    pages_close(&trial->pages);
    return ok;
}
