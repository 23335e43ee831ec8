/* From a function's description to a library that a worker can load. */
#pragma once

#include "harness/build/cost.h"
#include "harness/suite/suite.h"
#include "harness/suite/template.h"

/* A file that is part of the code under test, such as a device's binary. */
struct kept_file {
    const char *name; /* its key in the job; where the kind launches a program, its path in the private copy */
    const char *path;
};

/* What is needed to start a worker on a function. Paths are absolute. */
struct program {
    const struct kind *kind;
    const char *symbol;
    bool symbol_is_default;
    const char *library;    /* NULL if the kind has none */
    const char *glue;       /* NULL if the kind needs none */
    struct strings runtime; /* libraries to load first, in order */
    const char *libraries;  /* a folder whose libraries replace those of the same name, or NULL */
    const char *folder;     /* the working directory */
    struct strings env;
    struct strings settings; /* words for the job: key, value, and so on. MARK_OUT stands for the side's own folder */
    struct kept_file *files;
    size_t file_count;
    const char *generated; /* the folder that its generator wrote into, or NULL */
};

struct build {
    struct program program;
    struct step generated; /* its `out` is NULL without a generator */
    bool partly_cached;
    bool in_parallel; /* as a step's */
    double seconds;   /* spent generating and compiling it in this run; 0 if any part came from the cache */
    struct build_cost cost;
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
/* Only the first part of build_function(): runs the generator, and sets the builder's places. */
bool build_begin(struct builder *builder, struct build *build, struct error *err);
/* Compiles the kind's glue for the function, if it needs any. */
bool build_glue(const struct builder *builder, const char **glue, struct error *err);

/* A copy that points to nothing of the original's. */
const struct program *program_copy(struct arena *arena, const struct program *program);

/* For the steps and the kinds. */

/* Sets the program's library from the function's `source` or `library`. */
bool build_sources(const struct builder *builder, struct build *build, struct error *err);
/* Has the program's libraries looked for in one more folder. */
void program_search_folder(struct arena *arena, struct program *program, const char *folder);
/* Adds a step's time and cost, and the "toolchain" among its facts, to the build. */
void build_count_step(struct build *build, const struct step *step);
/* Appends the files that one entry of `depends` means: a file, all under a folder, or a pattern's matches. */
bool builder_list_files(const struct builder *builder, struct strings *files, const char *pattern, struct error *err);
/* A path from the suite file, resolved. */
const char *builder_path(const struct builder *builder, const char *path);
/* A command in the suite's folder with the function's environment. */
struct command builder_command(const struct builder *builder, struct strings argv);
/* Facts: "toolchain". */
bool build_compile(const struct builder *builder, struct step *step, const char **library, struct error *err);
