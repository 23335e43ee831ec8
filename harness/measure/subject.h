/* A case made ready to measure: built and bundled, with its reference. It no longer needs its checkout. */
#pragma once

#include "harness/build/bundle.h"
#include "harness/measure/set_up.h"
#include "results/verdict/verdict.h"

/* What all cases on this machine share. */
struct lab {
    struct topology topology;
    struct cache cache;
    struct strings offers;                                 /* all that meets a kernel's `needs` here */
    const struct engine *(*find_engine)(const char *name); /* engines_install() sets these two */
    const struct engine *chosen_engine; /* by --engine, for cases that are timed alone; NULL for each kind's own */
    bool counts;                        /* --engine count: see counted.h */
};

struct subject {
    const struct bench_case *bench;
    struct function function; /* the case's, with its file names resolved */
    struct builder builder;   /* that built it */
    struct placement placement;
    struct bundle bundle;
    struct program reference; /* for CHECK_FUNCTION */
    struct digest workload;   /* of the arguments, inputs, threads and cache: equal where times can be compared */
    struct digest env;        /* of the kernel's own */
    struct digest identity;   /* of that, the code and the environment: equal for the same code */
    struct strings variables; /* the kernel's own environment, as `env` and `identity` take it */
    size_t examples;          /* the distinct ones that it reproduced */
    double build_seconds;     /* 0 if it came from the cache */
    bool built_in_parallel;
    struct build_cost cost;
    json_t *toolchain;
    struct set_up_cost *set_up_cost; /* so far */
};

/* On failure, what is known so far is still filled in. */
bool subject_build(struct arena *arena, struct subject *subject, struct lab *lab, const struct origin *origin,
                   const struct bench_case *bench, struct error *err);
/* Only its first part, which runs no kernel code: the subject gets no bundle, and `build` has the program. */
bool subject_build_program(struct arena *arena, struct subject *subject, struct build *build, struct lab *lab,
                           const struct origin *origin, const struct bench_case *bench, struct error *err);
/* The identity that the subject would have if its artifact had that hash. */
struct digest subject_identity_with(const struct subject *subject, const char *artifact_hash);
/* Fills the inputs, and gets the expected outputs from the reference or the files. */
bool subject_load_data(struct arena *arena, struct dataset *data, const struct subject *subject, const struct lab *lab,
                       struct error *err);
/* The side that runs the subject on that data. It lives in the arena, and has no process yet. */
struct side *subject_side(struct arena *arena, const struct subject *subject, const struct lab *lab,
                          struct dataset *data);

static inline struct workload subject_workload(const struct subject *subject) {
    return (struct workload){subject->workload.hex, subject->bench->threads, subject->bench->cold};
}
