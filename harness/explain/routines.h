/* The functions that a build was seen to run, decoded, and under the names by which a user knows them. */
#pragma once

#include "base/map.h"
#include "harness/code/image.h"
#include "harness/code/lines.h"
#include "harness/code/loops.h"
#include "harness/explain/sampling.h"

struct binary {
    const char *path;
    bool is_own;            /* it is kept with the build */
    struct image *image;    /* NULL if it cannot be read */
    struct lines *lines;    /* NULL if it has none */
    const char **referrers; /* for each of its functions, once one has lacked a name */
};

/* One function of a binary, or all of its code that is in no function. */
struct routine {
    struct binary *binary;
    /* Its source function's: a compiler's clones, cold parts and parallel bodies share it. A nameless one has the name
     * of the function that refers to it, or else that of its library. */
    const char *name;
    bool is_entry; /* the symbol of that function itself */
    bool is_stub;
    struct flow flow;        /* empty if it cannot be decoded */
    double *samples;         /* for each instruction, and one more for those at none */
    uint64_t *executions;    /* likewise */
    struct region **regions; /* for each loop; NULL until one is seen to run */
};

/* Starts with its first two members set. */
struct routines {
    struct arena *arena;
    const struct program *program;
    struct map binaries, by_start;
};

/* The place must have a library. */
struct routine *routines_find(struct routines *routines, struct code_place place);
/* The name of what that instruction calls in another library, or NULL. */
const char *routine_import_at(struct arena *arena, const struct routine *routine, size_t place);
/* The source line of that instruction, or NULL. */
const char *routine_source(const struct routine *routine, size_t place);
