/* One line on a terminal's standard error that says what is happening and how long the rest will take.
 * It is there only between progress_begin_case() and progress_end_case(), so other output needs no care. */
#pragma once

#include "base/error.h"

struct progress {
    bool visible;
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

/* Has relay(context, line) called with each new line, terminal or not, and with "" between cases. */
void progress_relay(void (*relay)(void *, const char *), void *context);
void progress_open(struct progress *progress);
void progress_plan(struct progress *progress, const char *label, size_t count, size_t later, double budget);
void progress_begin_case(struct progress *progress, const char *id);
void progress_doing(struct progress *progress, const char *doing);
/* Leaves time that will not recur with every case out of the estimate. */
void progress_discount(struct progress *progress, double seconds);
void progress_end_case(struct progress *progress);
/* Prints a line to standard error, terminal or not. */
void progress_say(struct progress *progress, const char *format, ...) PRINTF_LIKE(2);
/* Seconds, estimated from the cases so far. */
double progress_time_left(const struct progress *progress, double now);
