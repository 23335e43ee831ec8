/* Fills the build cache with several steps at once.
 *
 * Each job has a thread, but only the thread that holds the pool's mutex runs, and it lets go only while a step waits
 * for a program. So the programs run in parallel, and the cache, the arenas and `prepare` need no locks of their own.
 *
 * The pool only builds ahead. Whatever it leaves undone is done by the next build_function() of that function, alone.
 * It leaves a step undone if that ran beside another and then failed, since memory or time may have been short, or if a
 * file in the suite's folder or the repository changed meanwhile, since generators may have shared it. */
#pragma once

#include "harness/build/build.h"

struct pool_plan {
    const struct builder *builders; /* of one cache and one origin */
    size_t count;
    unsigned jobs;
    /* Called from any of the threads, one at a time, when a step starts. `done` counts builders. */
    void (*notify)(void *context, size_t done);
    void *context;
};

/* False for a function whose generator is known to write outside {out}. */
bool pool_accepts(const struct function *function);
/* Generates and compiles, and runs no kernel. Failures stay in the cache for those who ask for the build. If a changed
 * file ended the pool, returns its path, which lives in the cache's arena; else NULL. */
const char *pool_build(struct pool_plan plan);

/* For the cache, while it has a pool. */

/* Fails if the step is not to be made now. The caller passes that on, and must not remember it. */
bool pool_claim(struct build_pool *pool, const char *key, struct error *err);
/* Calls the recipe's make() for the claimed step. */
bool pool_make(struct build_pool *pool, const struct recipe *recipe, struct making *making, struct error *err);
/* Ends the claim. Returns false if the step is left undone, so that its failure must not be remembered. */
bool pool_release(struct build_pool *pool);
