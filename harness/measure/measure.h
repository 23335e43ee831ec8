/* Measuring a built case, by itself or against another build. */
#pragma once

#include "harness/measure/evidence.h"
#include "harness/measure/subject.h"
#include "results/runfile/run.h"

/* What the head is paired with: another subject with data of its own, or else a program that takes the head's. */
struct other_side {
    const struct subject *subject;
    const struct program *program;
    struct standard standard;
    const char *name;                /* tells it from the case's other sides; needed only with `pairings` */
    const struct artifact *artifact; /* needed only with `moves_code` */

    /* How to pair with it. */
    double seconds;      /* if above 0: in place of a share of the time */
    bool is_brief;       /* no second pass returns to it */
    bool moves_code;     /* as moving.h says. The head must have been timed. Any failure gives `incomparable` */
    double most_seconds; /* with that: it is `incomparable` too if the fewest pairs would take longer */
};

/* What the pairs with one other side have shown. It lives in the result's arena. */
struct pairing {
    struct pairing *next;
    const char *name;
    struct other_side other; /* with a copy of its program; a subject lasts only as long as its owner keeps it */
    struct evidence *evidence;
    struct comparison comparison;
    double set_up; /* the seconds that loading the data took */
    bool is_open;  /* it is inconclusive, and has not yet been resumed */
};

/* Those of one case. They outlive its measurement, so that a later one can go on from them. */
struct pairings {
    struct pairing *first;
    bool may_resume; /* of each that the first measurement begins */
};

/* A case whose data is loaded. Its parts share one budget of time. */
struct measurement {
    struct arena *arena; /* the result's */
    struct arena scratch;
    struct case_result *result;
    const struct subject *subject;
    const struct lab *lab;
    struct dataset data;
    double deadline;
    double set_up; /* the seconds that loading the data took */

    /* The caller may set these after measurement_begin(). */
    double unpaired_share;     /* of its time, for a case whose verdict needs no pairs */
    bool may_be_brief;         /* see measure_unchanged() */
    struct pairings *pairings; /* a side that is among them is not paired again, unless it is `resumed` */
    struct pairing *resumed;   /* see pairing_resume() */
};

/* Starts the clock and loads the data. Call measurement_end() whether or not this succeeds. */
bool measurement_begin(struct measurement *measurement, struct arena *arena, struct case_result *result,
                       const struct subject *subject, const struct lab *lab, double seconds, struct error *err);
void measurement_end(struct measurement *measurement);
/* The side that runs `other`, with its data. It lasts as long as the measurement. */
bool measurement_load_other(struct measurement *measurement, struct side **side, const struct other_side *other,
                            struct error *err);

/* Readies an open pairing to take more pairs, as a measurement's `resumed`. Returns false if it can take no more.
 * Either way it is no longer open. */
bool pairing_resume(struct pairing *pairing);

/* Each of these may use `share` of the time that is left. */

/* Adds `time`, or the kind's own metrics, unless the result has them. */
bool measure_alone(struct measurement *measurement, double share, struct error *err);
/* The same, in the `unpaired_share` of that time: for a case whose verdict is known, or cannot be had. */
bool measure_unpaired(struct measurement *measurement, double share, struct error *err);
/* For a case whose kernel is that of its anchor or base: as measure_unpaired(), or, if it `may_be_brief`, in one short
 * process, which the result's `sampling` then says. Its output is checked either way. */
bool measure_unchanged(struct measurement *measurement, double share, struct error *err);
/* What the further parts of a briefly timed case get in place of `share`. For any other case it is `share`. */
double measurement_further_share(const struct measurement *measurement, double share);
/* Adds them unless the result has them. If the other side fails in a pair, that pair is taken again and the result gets
 * a note. If it keeps failing, the verdict is `incomparable`. Only a failure of the head is an error.
 * `seconds_needed` is for the whole measurement, of which the pairs get only their share, so it can serve as --time. */
bool measure_against(struct measurement *measurement, struct comparison *comparison, const struct other_side *other,
                     double share, struct error *err);
/* Adds a metric for each of the case's counters, or else the reason for its absence, from processes of their own. */
bool measure_counters(struct measurement *measurement, double share, struct error *err);
/* Runs the head, or else `other`, in one more process, into a result that lives in the measurement's scratch arena.
 * Its `peak_memory` is exact, and its times are of no use. */
bool measure_once(struct measurement *measurement, struct case_result *result, const struct other_side *other,
                  struct error *err);
