#include "harness/measure/driver.h"

#include "base/clock.h"
#include "base/supervisor.h"
#include "harness/measure/set_up.h"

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

static void begin_trials(struct trial *trial, const struct engine *engine, size_t count, double budget) {
    SCRATCH_ARENA(arena);
    supervisor_end_descendants(); /* those of the build */
    trial->engine = engine;
    trial->random = random_from_text(hash_random_hex(&arena, 8));
    trial->budget = budget;
    trial->count = count;
}

static void begin_samples(struct trial *trial, struct arena *arena, struct side *const *sides, double elapsed) {
    trial->elapsed = elapsed;
    for (size_t i = 0; i < trial->count; i++)
        trial->samples[i] = (struct sample){trial, sides[i], i, arena, .again = "after repeated calls"};
}

/* Of a trial that went well. False if it only served to warm up. */
static bool trial_counts(struct trial *trial, bool *is_warm) {
    bool warms_up = trial->engine->warms_up && !*is_warm && trial->seconds <= LONGEST_WARM_UP * (double)trial->count;
    *is_warm = true;
    trial->number += !warms_up;
    return !warms_up;
}

/* After a failure. If any side may have damaged a shared buffer, this returns true, and the trials go on with none
 * shared, where the one that does it again fails its own check. */
static bool note_damage(struct trial *trial, struct error *unexplained, const struct error *err) {
    enum damage damage = trial_damage(trial);
    pages_close(&trial->pages);
    if (damage == DAMAGE_BY_FAILED_SIDE) unexplained->kind = ERR_NONE;
    if (damage != DAMAGE_BY_ANY_SIDE) return false;
    *unexplained = *err;
    trial->private_buffers = true;
    trial->pages.size = 0;
    return true;
}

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
    driver->dropped_in_a_row = 0;
    if (!trial_counts(trial, &driver->is_warm)) return true;
    tally_add(&driver->head, head);
    driver->longest = fmax(driver->longest, took);
    double elapsed = clock_now() - driver->start, left = trial->budget - elapsed;
    if (trial->count > 1) return compare_sides(driver, 1.5 * fmax(elapsed / (double)trial->number, took) > left, err);
    bool is_dear = driver->longest > left || trial_set_up_seconds(trial) >= SLOW_SET_UP;
    driver->is_done = !head->result.metric_count || trial->number >= experiment->most ||
                      (trial->number >= experiment->least && is_dear);
    return true;
}

/* False if the failure stands. */
static bool drop_trial(struct driver *driver, double took, const struct error *err) {
    struct trial *trial = &driver->trial;
    if (!error_ends_one_case(err)) return false;
    bool unclear = note_damage(trial, &driver->unexplained, err);
    driver->dropped++;
    driver->dropped_in_a_row += !unclear;
    bool repeats = driver->dropped_in_a_row >= FAILURES_IN_A_ROW ||
                   (driver->dropped >= FAILURES_IN_ALL && 2 * driver->dropped > trial->number);
    if (!unclear && (trial->current == HEAD || repeats)) return false;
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
    begin_samples(trial, &arena, driver->experiment->sides, clock_now() - driver->start);
    trial->samples[HEAD].is_observed = !trial->number;
    for (size_t i = BASE; i < trial->count; i++) evidence_plan(driver->experiment->evidence[i], trial);
    return trial_run(trial, err) ? count_trial(driver, trial->seconds, err) : drop_trial(driver, trial->seconds, err);
}

bool driver_run(struct arena *arena, struct case_result *result, struct experiment *experiment, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct driver *driver = arena_alloc(&scratch, 1, sizeof *driver);
    struct trial *trial = &driver->trial;
    driver->arena = arena;
    driver->scratch = &scratch;
    driver->head = (struct tally){arena, &scratch, .result = result};
    driver->experiment = experiment;
    driver->start = clock_now();
    begin_trials(trial, experiment->engine, experiment->count, experiment->deadline - driver->start);
    bool ok = true;
    while (ok && !driver->is_done) ok = take_trial(driver, err);
    if (ok && driver->unexplained.kind) ok = fail_unexplained(driver, err);
    experiment->failed_side = trial->current;
    if (ok) tally_finish(&driver->head);
    pages_close(&trial->pages);
    return ok;
}

static bool take_heat_trial(struct heat_run *run, struct trial *trial, struct error *err) {
    SCRATCH_ARENA(arena);
    begin_samples(trial, &arena, run->sides, run->elapsed);
    for (size_t i = 0; i < trial->count; i++) trial->samples[i].is_observed = !run->tallies[i]->processes;
    ranking_plan(run->ranking, trial);
    if (!trial_run(trial, err)) {
        if (!error_ends_one_case(err) || !note_damage(trial, &run->unexplained, err)) return false;
        run->suspects = *ranking_heat(run->ranking);
        run->private_buffers = true;
        return true;
    }
    run->elapsed += ranking_pair_share(trial);
    if (!trial_counts(trial, &run->is_warm)) return true;
    for (size_t i = 0; i < trial->count; i++) tally_add(run->tallies[i], &trial->samples[i]);
    return ranking_add(run->ranking, trial, err);
}

bool driver_run_heat(struct heat_run *run, struct error *err) {
    SCRATCH_ARENA(scratch);
    const struct heat *heat = ranking_heat(run->ranking);
    struct trial *trial = arena_alloc(&scratch, 1, sizeof *trial);
    begin_trials(trial, run->engine, heat->count, run->budget);
    trial->private_buffers = run->private_buffers;
    bool ok = true;
    while (ok && heat->count == trial->count) ok = take_heat_trial(run, trial, err);
    run->failed_side = trial->current;
    pages_close(&trial->pages);
    return ok;
}
