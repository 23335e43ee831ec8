/* What some code executes in one call, summed in the ways that tell causes apart. */
#pragma once

#include "harness/code/loops.h"
#include "harness/measure/counts.h"

/* Widths are powers of two, from 1 lane to 64. */
enum { WIDTH_COUNT = 7 };

/* The instructions of one width that compute on the data or move it. */
struct width_work {
    double instructions;
    double elements;
    double floats, doubles, bytes; /* the elements that are of these types, to name the usual one */
};

struct work {
    double instructions; /* without padding */
    double repeats;      /* of `rep` instructions, where they are not among those */
    double by_class[CLASS_COUNT];
    double elements_by_class[CLASS_COUNT];
    struct width_work by_width[WIDTH_COUNT];
    double frame_accesses; /* in loops */
    double chain_cycles;   /* that the iterations of its innermost loops must wait for each other */
    double events[MODELLED_EVENT_COUNT];
};

/* Adds the instructions whose innermost loop is `loop`. `executions` has a number for each of the flow's. */
void work_add_loop(struct work *work, const struct flow *flow, size_t loop, const uint64_t *executions);
void work_add(struct work *sum, const struct work *more);
/* The width that works on the most elements. */
size_t work_width_by_elements(const struct work *work);
