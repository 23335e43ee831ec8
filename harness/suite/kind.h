/* A kind of kernel, on bench-run's side: what its keys mean, and how it is built and measured. The harness does the
 * rest. A kind is a folder in harness/kinds and a line in its registry.c; its worker/ folder holds a
 * harness/worker/caller.h. Every hook may be NULL. */
#pragma once

#include "harness/suite/suite.h"

struct build;
struct builder;
struct entry_names;
struct making;
struct program;
struct sample;
struct scope;

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct kind {
    const char *name;
    const char *caller;         /* the name of its caller, if that is another kind's */
    const char *engine;         /* the name of the engine that measures it: see harness/engines */
    const char *const *keys;    /* its own; may be NULL */
    const char *const *refused; /* common keys that it has no use for; may be NULL */
    bool finds_code;            /* it needs neither `source` nor `library` */
    bool checks_itself;         /* without a `check`, provide() gives each output an expected_file */
    bool on_device;             /* the CPU's roof is not its own, and its start() says whether it was checked */
    bool launches;              /* it runs a program, in a private copy of the files that are kept with it */
    bool has_signatures; /* its libraries describe their kernels: `args` is optional, and a name may be a pattern */

    /* Reads its own keys, after the common ones. Runs nothing, and fails with ERR_INPUT naming the line. */
    bool (*read)(const struct scope *scope, struct function *function, struct error *err);
    /* For a function that read() left `undiscovered`: lists the cases that it stands for. The generator has run.
     * The kernel's table is then read again for each, with scope->found set. */
    bool (*discover)(const struct builder *builder, const struct scope *scope, struct found **found, size_t *count,
                     struct error *err);
    /* Fills in build->program's library, after the generator and in place of build_sources(). */
    bool (*build)(const struct builder *builder, struct build *build, struct error *err);
    /* Adds files and settings to the program that is being bundled, and to `loaded` the libraries that it needs.
     * Runs only where the cache has no bundle, after `prepare`, so it lists what it reads in making->inputs. */
    bool (*gather)(const struct builder *builder, struct making *making, struct program *program,
                   struct strings *loaded, struct error *err);
    /* Builds a library of ours for the caller, which finds it in the job as "glue". Unlike the kernel it is not kept
     * with an anchor, but built again with the suite and the function of the commit under test. */
    bool (*glue)(const struct builder *builder, const char **glue, struct error *err);
    /* Names all that its caller looks up in the library: see harness/code/reach.h. Without it, any change in a
     * library is one of each of its kernels. */
    void (*name_entries)(struct arena *arena, struct entry_names *names, const char *symbol);
    /* Completes the arguments, where they follow from data files. `function` is the subject's own copy. */
    bool (*provide)(const struct builder *builder, struct function *function, struct error *err);
    /* The steps of the engine "processes": see harness/measure/trial.h. A kind without start() starts its process in
     * run(), and checks that one's output by itself. The worker can leave larger answers in side->folder. */
    bool (*start)(struct sample *sample, struct error *err);
    bool (*run)(struct sample *sample, struct error *err);
    bool (*finish)(struct sample *sample, struct error *err);
};

/* These take a table of kinds that ends with NULL. */

/* NULL if there is none of that name. */
const struct kind *kind_find(const struct kind *const *kinds, const char *name);
/* False for a key that the kind refuses, or that belongs to others. */
bool kind_takes(const struct kind *const *kinds, const struct kind *kind, const char *key);
