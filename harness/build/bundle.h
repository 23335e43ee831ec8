/* A built kernel together with the project's own shared libraries, copied into one folder. It runs the same after
 * its checkout has moved on, and its hash says whether two builds are the same code. */
#pragma once

#include "harness/build/build.h"

struct bundle {
    const char *folder;
    struct program program; /* that loads from the folder */
    /* "hash" of all the code; "runtime", by name; "code_size"; and "libraries": for each that the
     * kernel loads, by name, its hash, or "system" for one that is not copied. Where the program has
     * them, its "settings", and the hash of each of its "files" by name. */
    json_t *facts;
};

/* Runs the program once, and gives the paths of the libraries that it loaded. */
typedef bool bundle_probe(void *context, const struct program *program, struct strings *loaded, struct error *err);

bool bundle_make(const struct builder *builder, struct bundle *bundle, const struct program *program,
                 bundle_probe *probe, void *context, struct error *err);
/* Points a program at the bundle that lies in `folder`. */
struct bundle bundle_open(struct arena *arena, const char *folder, json_t *facts, struct program program);
/* Turns the name of a data file, as in the suite, into the path of a copy in the cache. */
bool bundle_keep_file(const struct builder *builder, const char **path, struct error *err);
