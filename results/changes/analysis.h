/* The analysis of one case along a line.
 *
 * The case's entries are cut into blocks, and each block is judged by itself and the REACH entries on either side. A
 * block starts at an entry whose place has the least tag within REACH of it, so where the cuts lie depends on the
 * commits nearby and on nothing else. A run, however late, thus changes only the blocks around it, and what is found
 * is the same whether it was worked out at once or piece by piece. */
#pragma once

#include "results/changes/entries.h"
#include "results/changes/finding.h"

enum { REACH = 48 };

/* Spans here are of places: from `from` up to, but not including, `to`. */
struct sweep {
    const struct line *line;
    struct span dirty;   /* where runs have come or gone */
    struct span redone;  /* out: the blocks that start here were analysed */
    struct span margins; /* how far the last case needed places on either side, as the next most likely will */
};

/* Appends the findings of every block that the dirty places may affect. */
bool analyse_case(struct sweep *sweep, struct arena *arena, struct findings *findings,
                  const struct tracked_case *tracked);

/* A block with its surroundings. */
struct window {
    struct project *project;
    struct arena *arena, *scratch; /* for the findings, and for all else */
    struct findings *findings;
    const char *case_id;
    const char *block, *next_block; /* the ids of their first places; NULL at the line's ends */
    const struct case_entry *entries;
    size_t count, core_from, core_to;
};

/* Adds a finding at `entry`, with no numbers. `before` may be NULL. The pointer holds until the next. */
struct finding *window_add(const struct window *window, enum change_kind kind, const struct case_entry *before,
                           const struct case_entry *entry);

/* From the verdicts of pairs. */
void find_paired_changes(const struct window *window);
/* From the values. */
void find_steps(const struct window *window);
