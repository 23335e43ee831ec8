/* The progress events of a job: which case is in which phase, and how long the rest will take. Also the time that
 * each phase has taken. */
#pragma once

#include "harness/jobs/event.h"

/* Every moment of a turn belongs to one phase. */
struct phase_times {
    enum run_phase current;
    double since;                /* by clock_now() */
    double seconds[PHASE_COUNT]; /* before that */
};

struct progress {
    struct event_sink *events;
    struct phase_times phases;
    char label[48];
    const char *id; /* NULL between cases */
    const char *doing;
    const char *object;  /* of `doing`, between cases; NULL if there is nothing to tell */
    size_t index, count; /* in this run */
    size_t later;        /* cases in runs to come */
    size_t finished;     /* in all runs */
    double spent;        /* on those, in seconds */
    double budget;       /* for each */
    double case_start;
};

/* Starts, or forgets how long cases have taken. The struct must stay in place from here on. */
void progress_open(struct progress *progress, struct event_sink *events);
/* Starts the phases' times from zero. Until progress_end_turn(), long waits for programs renew the progress. */
void progress_begin_turn(struct progress *progress);
void progress_end_turn(struct progress *progress);
/* Books the time from now on to that phase, and shows its name. Returns the phase before, to go back to. */
enum run_phase progress_enter(struct progress *progress, enum run_phase phase);
/* The same outside any case, as "building 3/40". The text must last until the next call, or until a case begins.
 * NULL hides the progress. */
enum run_phase progress_enter_with(struct progress *progress, enum run_phase phase, const char *object);
/* The seconds of the turn so far that belong to the phase. */
double progress_phase_seconds(const struct progress *progress, enum run_phase phase);
void progress_plan(struct progress *progress, const char *label, size_t count, size_t later, double budget);
void progress_begin_case(struct progress *progress, const char *id);
/* Shows another word for the current phase. */
void progress_doing(struct progress *progress, const char *doing);
/* Leaves time that will not recur with every case out of the estimate. */
void progress_discount(struct progress *progress, double seconds);
void progress_end_case(struct progress *progress);
/* Seconds, estimated from the cases so far. */
double progress_time_left(const struct progress *progress, double now);
