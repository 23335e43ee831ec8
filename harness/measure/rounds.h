/* The turns that one pair took, and the one ratio that they amount to. */
#pragma once

#include "harness/worker/protocol.h"

enum { BASE, HEAD };
enum { MOST_ROUNDS = 512 };

/* One turn of each side. */
struct round {
    double seconds[2][MOST_TURN_BATCHES]; /* a call, by side and batch; above zero */
    double own[2][MOST_TURN_BATCHES];     /* the same without the time that other programs had the CPU */
    bool preempted;                       /* the system took a CPU away during either turn */
};

struct rounds {
    struct round items[MOST_ROUNDS];
    size_t count;   /* at least 1 */
    size_t batches; /* in each turn */
};

/* Of head over base. Swapping the sides only changes its sign, which the verdicts rely on. */
double rounds_log_ratio(const struct rounds *rounds);
/* The median batch of one side, from undisturbed rounds if there are any. */
double rounds_seconds(const struct rounds *rounds, int side);
size_t rounds_undisturbed(const struct rounds *rounds);
