/* A built kernel together with the project's own shared libraries, copied into one folder. It runs the same after
 * its checkout has moved on, and its hash says whether two builds are the same code. */
#pragma once

#include "harness/build/build.h"
#include "harness/build/bundle_facts.h"

struct bundle {
    const char *folder;
    struct program program; /* that loads from the folder */
    struct bundle_facts facts;
};

/* Runs the program once, and gives the paths of the libraries that it loaded. */
typedef bool bundle_probe(void *context, const struct program *program, struct strings *loaded, struct error *err);

/* Finds the program's bundle in the build cache, or makes it. `probe` is called only to make it. */
bool bundle_make(const struct builder *builder, struct bundle *bundle, const struct program *program,
                 bundle_probe *probe, void *context, struct error *err);
/* The bundle that lies in `folder`. Its program is `program` with the paths and settings replaced by the bundle's.
 * Does not check that the files are there. */
struct bundle bundle_open(struct arena *arena, const char *folder, struct bundle_facts facts, struct program program);
/* Checks that each file that the facts name is in the folder. Never run a bundle that lacks one: in place of a missing
 * library it would load today's. A missing file is ERR_FAILED, and a disk that cannot tell is ERR_SYSTEM. */
bool bundle_check_files(const struct bundle *bundle, struct error *err);
/* Turns the name of a data file, as in the suite, into the path of a copy in the cache. */
bool bundle_keep_file(const struct builder *builder, const char **path, struct error *err);
