/* One invocation of bench-run: the machine, the repository under test and the outputs. */
#pragma once

#include "harness/measure/subject.h"
#include "reporters/progress.h"
#include "reporters/reporter.h"
#include "targets/lock.h"

static const double DEFAULT_TIME = 1, DEFAULT_HISTORY_TIME = 3, DEFAULT_PAIRED_TIME = 10;

/* What differs where a session measures for a bench-run on another machine: see agent/. */
struct errand {
    const char *launcher, *node;
    struct strings devices;     /* that the machine's file declares */
    const char *anchors;        /* the folder that holds anchors/ */
    const char *shared_anchors; /* the one that all nodes add to, where ours is a copy; else NULL */
    bool only_builds;           /* so it need not wait for the machine */
    bool dirty;                 /* the working tree at home is, as its copy may not show */
    const char *branch;         /* that is checked out at home */
    struct map measured;        /* the cases that an earlier try has done */
    bool (*deliver)(void *context, const struct run *run, struct error *err);
    void *context;
};

struct run_options {
    const char *data;
    struct strings filters;
    double time;
    double unpaired_time; /* no more than that; less where the default is longer only for the sake of pairs */
    const char *repo;
    const char *prepared;
    const char *machine;
    const char *project;
    const char *cache_size;
    const char *threshold;
    const char *branch;
    const char *engine;
    bool measure_same_code;
    bool strict;
    struct report_options report;
    struct errand *errand; /* NULL at home */
};

struct session {
    struct arena *arena;
    struct run_options options; /* with the defaults found, and `data` absolute */
    struct strings suites;      /* their files, as the user would name them */
    const char *root;           /* of the repository under test; NULL outside one */
    const char *anchors;        /* the folder that holds anchors/ */
    uint64_t cache_limit;
    double threshold;
    struct lab lab;
    struct machine_lock lock;
    struct progress progress;
    bool failed; /* something so far should make the exit status 1 */
};

/* Finds the repository and the machine, and checks the outputs, before anything is measured. */
bool session_open(struct session *session, struct arena *arena, const struct run_options *options,
                  struct strings suites, struct error *err);
/* Loads the suites as they are now, only to see that they can be. */
bool suites_check(struct strings suites, struct error *err);
bool session_needs_repository(const struct session *session, struct error *err);
/* Waits for the machine. Checkouts, builds and measurements all happen between these two. */
bool session_take_turn(struct session *session, struct error *err);
void session_end_turn(struct session *session);
double session_threshold(const struct session *session, const struct bench_case *bench);
/* True if there are no filters, or one matches the id or the part of it before a "/". */
bool filters_match(struct strings filters, const char *id);
