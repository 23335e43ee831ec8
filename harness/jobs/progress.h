/* The progress events of a job: which case is in which phase, and how long the rest will take. */
#pragma once

#include "harness/jobs/event.h"

struct progress {
    struct event_sink *events;
    char label[48];
    const char *id; /* NULL between cases */
    const char *doing;
    size_t index, count; /* in this run */
    size_t later;        /* cases in runs to come */
    size_t finished;     /* in all runs */
    double spent;        /* on those, in seconds */
    double budget;       /* for each */
    double case_start;
};

/* Starts, or forgets how long cases have taken. The struct must stay in place from here on. */
void progress_open(struct progress *progress, struct event_sink *events);
void progress_plan(struct progress *progress, const char *label, size_t count, size_t later, double budget);
void progress_begin_case(struct progress *progress, const char *id);
void progress_doing(struct progress *progress, const char *doing);
/* Leaves time that will not recur with every case out of the estimate. */
void progress_discount(struct progress *progress, double seconds);
void progress_end_case(struct progress *progress);
/* Seconds, estimated from the cases so far. */
double progress_time_left(const struct progress *progress, double now);
