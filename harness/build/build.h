/* From a function's description to a library that a worker can load. */
#pragma once

#include "harness/build/cache.h"
#include "harness/suite/suite.h"
#include "harness/suite/template.h"

/* What is needed to start a worker on a function. Paths are absolute. */
struct program {
    const struct kind *kind;
    const char *symbol;
    bool symbol_is_default;
    const char *library;
    const char *glue;       /* NULL if the kind needs none */
    struct strings runtime; /* libraries to load first, in order */
    const char *libraries;  /* a folder whose libraries replace those of the same name, or NULL */
    const char *folder;     /* the working directory */
    struct strings env;
};

struct build {
    struct program program;
    struct places places;
    double seconds; /* spent generating and compiling it in this run; 0 if any part came from the cache */
    json_t *toolchain;
};

/* One function being built. */
struct builder {
    struct arena *arena;
    struct cache *cache;
    const struct origin *origin;
    const struct suite *suite;
    const struct function *function;
    struct places places;
};

/* Generates and compiles what the cache lacks. A tool's failure is ERR_FAILED, or ERR_SKIPPED if it asks for that. */
bool build_function(struct builder *builder, struct build *build, struct error *err);
/* Compiles the kind's glue for the function, if it needs any. */
bool build_glue(const struct builder *builder, const char **glue, struct error *err);

/* For the steps. */

/* A path from the suite file, resolved. */
const char *builder_path(const struct builder *builder, const char *path);
/* A command in the suite's folder with the function's environment. */
struct command builder_command(const struct builder *builder, struct strings argv, const struct places *places);
/* Facts: "toolchain", and "libraries", those that the generator loaded. *library is NULL if it makes sources. */
bool build_generate(const struct builder *builder, struct step *step, const char **library, struct error *err);
/* Facts: "toolchain". */
bool build_compile(const struct builder *builder, struct step *step, const char **library, struct error *err);
