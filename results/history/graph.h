/* A project's commit graph, pieced together from what its run files say, since the tracker has no clone to ask. Add
 * the commits with graph_commit(), fill in what is known of them, and call graph_finish() before any query. */
#pragma once

#include "base/map.h"
#include "base/text.h"

#define NOWHERE SIZE_MAX

/* What runs say of whether a commit is on the tracked branch. */
enum claim { CLAIM_NONE, CLAIM_UNNAMED /* its run names no branch */, CLAIM_TRACKED };

struct commit {
    const char *id, *subject, *author;
    struct strings parents;
    double time;   /* seconds since 1970; 0 if unknown */
    double seen;   /* when the first run that speaks of it started; 0 if unknown */
    int64_t depth; /* on its first-parent line, from 1; 0 if unknown */
    enum claim claim;
    struct commit *merge_base; /* with the tracked branch, as a run recorded it */

    /* Set by graph_finish(). First parents link commits into trees; where a parent is unknown, a new tree begins. */
    struct commit *parent, *root;
    size_t height;   /* above the root */
    size_t position; /* on the trunk, or NOWHERE */
};

/* Starts as {0}. The result depends on the order in which commits are added only where parents form a cycle. */
struct graph {
    struct commit **commits;
    size_t count;
    struct map by_id;
    struct commit **trunk; /* the first-parent line of the tracked branch, oldest first */
    size_t trunk_count;
};

/* Finds or adds a commit. */
struct commit *graph_commit(struct arena *arena, struct graph *graph, const char *id);
/* Finds the trunk. Commits that a force-push or a merge has left aside are not on it. */
void graph_finish(struct arena *arena, struct graph *graph);

/* The newest commit of the trunk that `commit` is or contains, or NULL. */
const struct commit *graph_base(const struct graph *graph, const struct commit *commit);
/* Given two commits that were each once the tip of the same branch, whether `a` was the tip later than `b`. */
bool commit_supersedes(const struct commit *a, const struct commit *b);
/* The commits in from..to along first parents, or 0 if unknown. */
size_t commit_distance(const struct commit *from, const struct commit *to);
