/* What the files of this library share, and no other library uses. */
#pragma once

#include "harness/measure/side.h"

#define ACCEPT_ADVICE                                                                                                  \
    "if the change is meant, give the check a new text, as in check = { base = true, accept = \"why\" }"

/* verify.c: checking what a kernel left in its buffers. */

/* Fails with ERR_WRONG if a fence or an input changed, on the pages or their twin. Leaves out borrowed buffers, unless
 * `all`. */
bool verify_untouched(const struct pages *pages, const struct dataset *data, bool all, struct error *err);
/* Fails with ERR_WRONG if an output was not written or is not as expected. If a fence or an input changed too, the
 * error tells of that. `round` is that of the last pages_poison(). */
bool verify_outputs(const struct pages *pages, struct dataset *data, unsigned round, struct error *err);
/* Takes what a reference left in the pages as the expected outputs. */
bool verify_learn(const struct pages *pages, struct dataset *data, struct error *err);

/* subject.c: one checked call in a fresh process, whose outputs become the expected ones of the side's data. */
bool side_learn(struct side *side, struct error *err);

/* threads.c: pinning a kernel's threads, whichever runtime has started them. */

/* Confines every thread of a process to the placement. Where it has exactly one thread for each CPU, each gets its own;
 * otherwise nobody can tell which will work, and the scheduler spreads them. */
bool threads_pin(const struct topology *topology, const struct placement *placement, pid_t pid, struct error *err);
/* Reads back the CPUs that each thread may use: as text in `bindings`, and all together in `all`. */
void threads_read_back(struct arena *arena, struct strings *bindings, hwloc_bitmap_t all,
                       const struct topology *topology, pid_t pid);

/* stage.c: makes the side's own folder, which lasts as long as the side's arena. Each later call copies again the
 * programs, and the files that a launch has changed or removed. */
bool stage_prepare(struct side *side, struct error *err);

/* python_reference.c: gives each of the function's outputs an expected_file, from the cache or else by calling the
 * case's Python reference. File names in the function must be resolved. */
bool python_reference_expect(struct builder builder, struct function *function, const struct bench_case *bench,
                             struct error *err);
