/* All nodes that a kernel reaches, across libraries. They are numbered in the order in which they are reached, which
 * does not depend on addresses. */
#pragma once

#include "harness/code/node.h"
#include "harness/code/reach.h"

struct reached {
    struct code_node *node;
    size_t library;                /* its index in the program */
    size_t first_link, link_count; /* its edges, with the names looked up */
};

/* Ends a name's definitions, and other lists whose lengths vary. */
#define END_OF_LIST SIZE_MAX

struct walk {
    struct reached *reached;
    size_t count;
    size_t *links; /* numbers of nodes: first the entries, then the set-up, and then those of each node */
    size_t link_count, entry_count;
    bool *is_linked; /* by library: the kernel's needs it, directly or through others of the project */
};

/* Sets each node's `number`, until the arena is freed. No other walk may use the libraries meanwhile. */
struct walk walk_kernel(struct arena *arena, const struct linked_program *program, const struct entry_names *names);
