/* Putting commits in order from what run files say of them. The tracker has no clone to ask. */
#pragma once

#include "base/text.h"

#include <stdint.h>

struct commit {
    const char *id;
    struct strings parents; /* those that are not among the commits are ignored */
    const char *subject;
    const char *author;
    double time;   /* seconds since 1970; 0 if unknown */
    int64_t depth; /* 0 if unknown */
};

/* Sorts oldest first: a commit follows its parents, and otherwise depth decides, then time, then id.
 * The result does not depend on the order given. Ids must differ; a cycle of parents does no harm. */
void commits_sort(struct commit *commits, size_t count);
