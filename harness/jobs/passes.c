/* The order of a run's measuring: each case in turn, then a second pass over inconclusive ones, and under --budget a
 * third that explains the changes. */
#include "harness/jobs/budget.h"
#include "harness/jobs/measuring.h"

#include "base/clock.h"
#include "base/random.h"
#include "harness/explain/explain.h"

#include <math.h>

/* A pairing that waits for the second pass. */
struct open_pairing {
    struct measured_case *entry;
    struct pairing *pairing;
};

struct passes {
    struct measuring *run;
    struct session *session;
    struct run_budget *budget;
    struct measured_case *cases;
    size_t count;
    double first_pass; /* the seconds that it used */
    bool has_warned;
    bool owes_turn; /* a case whose turn it was to be timed in full has failed or was skipped, so the next takes it */
};

/* No case is left out to save time, since its slowdown would then pass. */
static void warn_if_over(struct passes *passes) {
    SCRATCH_ARENA(arena);
    const struct run_budget *budget = passes->budget;
    if (passes->has_warned || budget->seconds <= 0 || budget->used <= budget->seconds) return;
    passes->has_warned = true;
    event_printf(
        passes->session->events, EVENT_WARNING,
        "warning: the run goes over its --budget of %s, since every case gets the least evidence for a verdict",
        clock_format_duration(&arena, budget->seconds));
}

/* Commits in a row are rounds in a row. A shallow clone does not tell a commit's depth. */
static uint64_t round_of(const struct run_commit *commit) {
    return commit->depth > 0 || !commit->id ? (uint64_t)commit->depth : random_from_text(commit->id).state;
}

static bool allot_and_measure(struct passes *passes, size_t place, struct error *err) {
    const struct job *job = &passes->session->job;
    struct measured_case *entry = &passes->cases[place];
    if (job->budget <= 0) {
        entry->pairings.may_resume = job->most_time <= 0 && job->time < SUSPECT_SECONDS;
        return task_measure(passes->run, entry, job->time, job->unpaired_time, err);
    }
    double seconds = budget_first_pass(*passes->budget, passes->count - place, job->time);
    passes->session->progress.budget = seconds;
    entry->pairings.may_resume = job->most_time <= 0 || seconds < job->most_time;
    bool ok = task_measure(passes->run, entry, seconds, budget_unpaired(seconds, job->unpaired_time), err);
    warn_if_over(passes);
    return ok;
}

static bool measure_first(struct passes *passes, size_t place, struct error *err) {
    struct measured_case *entry = &passes->cases[place];
    bool has_turn = passes->owes_turn || budget_has_turn(place, passes->count, round_of(&passes->run->run->commit));
    entry->may_be_brief = !has_turn && passes->session->job.most_time <= 0;
    bool ok = allot_and_measure(passes, place, err);
    passes->owes_turn = has_turn && entry->result.status != CASE_OK;
    return ok;
}

static struct claim claim_of(const struct measured_case *entry, const struct pairing *pairing, double most_time) {
    bool can_fail_run = !pairing_is_with_baseline(pairing) && !verdict_is_change(entry->result.comparison->verdict);
    struct claim claim = budget_claim(evidence_verdict(pairing->evidence), pairing->set_up, can_fail_run);
    if (most_time > 0) claim.most = most_time - entry->seconds;
    return claim;
}

static double left_for_second(const struct passes *passes) {
    const struct run_budget *budget = passes->budget;
    if (budget->seconds <= 0) return passes->first_pass + SUSPECTS_SECONDS - budget->used;
    return budget->seconds - budget->used - cases_explaining_seconds(passes->cases, passes->count, budget->seconds);
}

/* Sets the time for the pairing that comes next, and how many wait. Its members are NULL if none can be served. */
static struct open_pairing choose(double *seconds, size_t *waiting, const struct passes *passes) {
    SCRATCH_ARENA(arena);
    struct open_pairing *open = NULL;
    struct claim *claims = NULL;
    size_t count = *waiting = 0;
    double most = passes->budget->seconds > 0 ? passes->budget->time : SUSPECT_SECONDS;
    for (struct measured_case *entry = passes->cases; entry < passes->cases + passes->count; entry++)
        for (struct pairing *pairing = entry->pairings.first; entry->is_waiting && pairing; pairing = pairing->next) {
            if (!pairing->is_open) continue;
            *ARENA_PUSH(&arena, open, count) = (struct open_pairing){entry, pairing};
            *ARENA_PUSH(&arena, claims, *waiting) = claim_of(entry, pairing, most);
        }
    size_t best = budget_choose(seconds, claims, count, left_for_second(passes));
    return open && best < count ? open[best] : (struct open_pairing){0};
}

static void announce_second(const struct passes *passes, size_t waiting) {
    SCRATCH_ARENA(arena);
    struct progress *progress = &passes->session->progress;
    double left = left_for_second(passes);
    const char *label = arena_printf(&arena, "%s%ssecond pass", progress->label, *progress->label ? ", " : "");
    event_printf(passes->session->events, EVENT_TEXT, "Second pass: %s left for %zu inconclusive comparison%s",
                 clock_format_duration(&arena, left), waiting, waiting == 1 ? "" : "s");
    progress_open(progress, progress->events);
    progress_plan(progress, label, waiting, 0, left / (double)waiting);
}

static bool measure_second(struct passes *passes, struct error *err) {
    passes->first_pass = passes->budget->used;
    for (bool is_first = true;; is_first = false) {
        double seconds = 0;
        size_t waiting = 0;
        struct open_pairing next = choose(&seconds, &waiting, passes);
        if (!next.entry) return true;
        if (is_first) announce_second(passes, waiting);
        if (pairing_resume(next.pairing) && !task_resume(passes->run, next.entry, next.pairing, seconds, err))
            return false;
        warn_if_over(passes);
    }
}

/* The worst change is explained even where the budget is spent. */
static bool explain_changes(struct passes *passes, struct error *err) {
    struct measured_case *entry = NULL;
    for (bool is_first = true; (entry = cases_next_to_explain(passes->cases, passes->count)); is_first = false) {
        if (!is_first && passes->budget->used + explain_seconds(&entry->result) > passes->budget->seconds)
            entry->is_unexplained = false;
        else if (!task_explain(passes->run, entry, err))
            return false;
    }
    return true;
}

/* For the cases that still wait: the budget is spent if all is `ok`, and else the run is ending. */
static bool end_waiting(struct passes *passes, bool ok, struct error *err) {
    const struct run *run = passes->run->run;
    for (struct measured_case *entry = passes->cases; entry < passes->cases + run->case_count; entry++) {
        if (!entry->is_waiting) continue;
        entry->is_waiting = false;
        if (ok)
            ok = run_put_case(passes->run, entry, NULL, err);
        else
            event_emit(passes->session->events, (struct event){EVENT_CASE, .result = &run->cases[entry->place]});
    }
    return ok;
}

bool passes_measure(struct measuring *own, struct error *err) {
    SCRATCH_ARENA(arena);
    const struct revision *revision = own->revision;
    struct passes passes = {own, revision->session, &own->run->budget,
                            .cases = arena_alloc(&arena, revision->task_count + 1, sizeof *passes.cases)};
    for (const struct task *task = revision->tasks; task < revision->tasks + revision->task_count; task++) {
        if (task->is_done) continue;
        passes.cases[passes.count] = (struct measured_case){*task, .place = passes.count};
        passes.count++;
    }
    passes.session->progress.index += revision->task_count - passes.count;
    bool ok = true;
    for (size_t at = 0, place = 0; ok && at < revision->task_count; at++)
        ok = revision->tasks[at].is_done ||
             (tasks_prebuild(passes.session, revision->tasks, revision->task_count, at, err) &&
              measure_first(&passes, place++, err));
    return end_waiting(&passes, ok && measure_second(&passes, err) && explain_changes(&passes, err), err);
}
