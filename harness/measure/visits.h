/* Measuring kinds that cannot have two builds alive at once: whole programs, and designs on a device. Each sample is
 * one visit, a fresh worker that comes and goes, and a pair is one visit to each build in random order. */
#pragma once

#include "harness/measure/pair.h"

/* What a kind's visit() is given. It calls side_start(), then checks and times as it sees fit; the harness stops the
 * worker. The worker can leave larger answers in side->folder, which the job calls "own_folder". */
struct visit {
    struct arena *arena; /* for this visit alone */
    struct side *side;
    struct pages *pages; /* loaded */
    double seconds;      /* that it should take, roughly */
    /* To fill in: metrics, of which one decides. The case gets each metric's value as one sample, but every sample of a
     * device's `cycles`. The first visit also gives the notes, `checked`, `emulated`, `absent`, `aie`, and members for
     * `toolchain` and `placement`. */
    struct case_result result;
};

/* As sample_time() and pair_sample(). */
bool visits_sample(struct arena *arena, struct case_result *result, struct side *side, double deadline,
                   struct error *err);
bool visits_pair(struct arena *arena, struct case_result *result, struct pairing *pairing, double deadline,
                 struct error *err);
