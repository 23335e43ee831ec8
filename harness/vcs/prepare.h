/* A suite's `prepare` command, which turns our checkout of a commit into a build. */
#pragma once

#include "harness/build/build.h"
#include "harness/vcs/worktree.h"

/* The preparations of one tree. Set all up to `context`, and keep it in place while its origins are used. */
struct preparer {
    struct arena *arena;
    struct cache *cache;
    const char *data;
    const struct worktree *tree;
    /* Called with 0 when a command starts, and with its seconds once it has succeeded. */
    void (*notify)(void *context, double seconds);
    void *context;
    struct map preparations;
    bool has_cleaned;
};

/* Points the origin at our checkout, and has it run the suite's command there: at most once for a state of the
 * checkout, and only when a build needs it. If the tools that the command uses have changed (prepare_tools.h), no
 * earlier kernel is taken from the cache, and the checkout is cleaned before the command runs. */
void prepare_attach(struct preparer *preparer, struct origin *origin, const struct suite *suite);
