/* The turns that the sides took in one trial, and the pair of ratios that they amount to. */
#pragma once

#include "harness/worker/protocol.h"

enum { HEAD, BASE }; /* the first two sides */
enum { MOST_SIDES = 16, MOST_ROUNDS = 2048, MOST_SPIKES = 8 };

/* The places in a cache line that code can have if it moves by multiples of 16 bytes. */
enum { CODE_PHASES = 4 };

/* One turn of each side. */
struct round {
    double seconds[MOST_SIDES][MOST_TURN_BATCHES]; /* a call, by side and batch; above zero */
    double own[MOST_SIDES][MOST_TURN_BATCHES];     /* the same without the time that other programs had the CPU */
    size_t batches;                                /* in each turn */
    bool sliced;                                   /* the sides ran at once, so only `own` means anything */
    bool preempted;                                /* the system took a CPU away during any turn */
    bool waited;                                   /* a kernel slept or blocked */
};

struct rounds {
    struct round items[MOST_ROUNDS];
    size_t count;    /* at least 1 */
    bool code_moves; /* they come in groups of CODE_PHASES, one for each phase */
};

/* One side's batches in a pair, in own seconds a call. */
struct cost {
    double sum;
    double spikes[MOST_SPIKES]; /* by how much the slowest exceed the median; largest first */
};

/* What one trial shows of two sides. Swapping them only changes the signs, which the verdicts rely on. */
struct pair {
    double usual, mean;   /* log ratios, head over base: of the usual calls, and of all */
    double weight;        /* of `usual`: larger where its noise is smaller; 0 if that is not known */
    struct cost costs[2]; /* HEAD and BASE */
    size_t batches;       /* of each side; 0 where the engine gives only one number, which is `usual` */

    /* The caller adds these. */
    size_t calls;   /* of the head, in those batches */
    double seconds; /* that the trial took */
    bool is_long;   /* its processes lived long, to meet rare calls */
};

/* From the sliced rounds, or from the others. False if there are none. */
bool rounds_pair(struct pair *pair, const struct rounds *rounds, size_t head, size_t base, bool sliced);
/* The median batch of one side's whole calls, from undisturbed rounds if there are any; 0 if all were sliced. */
double rounds_seconds(const struct rounds *rounds, size_t side);
/* Of the rounds that were not sliced. */
size_t rounds_undisturbed(const struct rounds *rounds);
bool rounds_waited(const struct rounds *rounds);
/* Adds the other cost to this one. */
void cost_add(struct cost *cost, const struct cost *other);
