/* The turns that the sides took in one trial, and the ratios that they amount to. */
#pragma once

#include "harness/worker/protocol.h"

enum { HEAD, BASE }; /* the first two sides */
enum { MOST_SIDES = 16, MOST_ROUNDS = 512 };

/* One turn of each side. */
struct round {
    double seconds[MOST_SIDES][MOST_TURN_BATCHES]; /* a call, by side and batch; above zero */
    double own[MOST_SIDES][MOST_TURN_BATCHES];     /* the same without the time that other programs had the CPU */
    bool preempted;                                /* the system took a CPU away during any turn */
};

struct rounds {
    struct round items[MOST_ROUNDS];
    size_t count;   /* at least 1 */
    size_t batches; /* in each turn */
};

/* Of the head over the other side. Swapping the sides only changes its sign, which the verdicts rely on. */
double rounds_log_ratio(const struct rounds *rounds, size_t own, size_t other);
/* The median batch of one side, from undisturbed rounds if there are any. */
double rounds_seconds(const struct rounds *rounds, size_t side);
size_t rounds_undisturbed(const struct rounds *rounds);
