/* One trial: a fresh process for each side, checked, timed and checked again. Also the interface of an engine.
 *
 * An engine says how one side is started and timed. It never decides the order of the sides, checks an output, or
 * repeats a trial. */
#pragma once

#include "base/random.h"
#include "harness/measure/rounds.h"
#include "harness/measure/side.h"
#include "results/runfile/run.h"

/* A call this long refills the caches by itself, in a negligible part of its time. */
static const double LONG_CALL_SECONDS = 0.1;

/* What one side's process gives in one trial. */
struct sample {
    struct trial *trial;
    struct side *side;
    size_t index;           /* of the side */
    struct arena *arena;    /* freed after the trial */
    struct arena held;      /* freed as soon as the process has stopped */
    double seconds;         /* for the engine's own use */
    bool is_observed;       /* the driver wants to know how this process ran */
    bool last_call_checked; /* the last timed call served as the check after timing */
    double first_call;      /* its own seconds */
    enum twin_use twin;     /* in a sliced round */
    unsigned place;         /* in its handover */

    /* The engine's start() may set these. */
    bool only_timed_calls; /* no call may be added for a check */
    bool computes_nothing; /* so the outputs are not verified */
    const char *again;     /* the context of a failure after timing */

    /* The engine fills these in. Each metric's value becomes one sample of the case's metric. One that `is_observed`
     * also gives the notes, `checked`, `emulated`, `absent`, `aie`, `toolchain` and `placement`. */
    struct case_result result;
    uint64_t batch, calls; /* the calls in one batch and in all, if it timed batches */
    double *batches;       /* the own seconds a call of each batch */
    size_t batch_count;
};

typedef bool engine_step(struct sample *sample, struct error *err);

/* The steps are in the order in which they run. All but start() and run() may be NULL. */
struct engine {
    const char *name;
    const char *replaces; /* if --engine may name it: the engine in whose place it then times cases alone */
    bool interleaves;     /* several sides are alive at once, and each run() fills in its turn of the last round */
    bool warms_up;        /* a short first trial is left out */

    engine_step *start;                  /* starts the process on trial->pages */
    engine_step *call;                   /* makes one call for a check; may be NULL with `only_timed_calls` */
    engine_step *calibrate;              /* only in the first interleaved trial */
    engine_step *run;                    /* makes the timed calls */
    engine_step *send, *await;           /* the halves of run(), if two sides can run at once in slices */
    engine_step *finish;                 /* completes the sample, while the process still lives */
    void (*stop)(struct sample *sample); /* runs even after a failure, before the process is killed */
};

/* What the evidence asks of a trial whose sides take turns. */
struct trial_plan {
    bool slices;    /* where the calls allow them */
    bool probe;     /* processes that make several hundred calls, as far as the time allows */
    bool long_life; /* processes so long-lived that only some twenty fit in the time */
};

/* Serves for all the trials of a measurement. Its members down to `count` are the driver's to set. */
struct trial {
    const struct engine *engine;
    struct random random;
    size_t number;            /* of the trials that have counted so far */
    double budget, elapsed;   /* seconds, of the whole measurement */
    bool private_buffers;     /* the sides share none */
    struct trial_plan wanted; /* of the next trial only */
    struct sample samples[MOST_SIDES];
    size_t count;

    double seconds;           /* that the last trial took */
    struct trial_plan served; /* what was wanted of it */
    bool interleaved;
    bool is_long;         /* it lasted longer for a probe or a long life */
    bool is_sliced;       /* it has sliced rounds */
    int extra_batches;    /* -1, 0 or 1 for the turns of this round, so that no period of slow calls escapes timing */
    struct pages pages;   /* a size of 0 has the buffers laid out anew */
    struct rounds rounds; /* if interleaved */
    double turns_seconds;
    double set_up;       /* the least time that a trial has spent outside its turns */
    size_t current;      /* the side that was last at work */
    unsigned unverified; /* a bit for each side that has run since the buffers were last found intact */
};

/* Fills in the samples, and leaves no process running. A failure is that of side `current`, unless trial_damage() says
 * DAMAGE_BY_ANY_SIDE. The caller closes the pages after a failure and after the last trial. */
bool trial_run(struct trial *trial, struct error *err);
/* After a failure: whether an input or a fence has changed, and who may have done it. */
enum damage { NO_DAMAGE, DAMAGE_BY_FAILED_SIDE, DAMAGE_BY_ANY_SIDE };
enum damage trial_damage(const struct trial *trial);
/* What the `setup` functions of all sides took in their last processes. */
double trial_set_up_seconds(const struct trial *trial);
/* The largest `call_seconds` of the sides. */
double trial_longest_call(const struct trial *trial);
