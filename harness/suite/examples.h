/* Examples: recorded inputs and outputs that a kernel must reproduce. */
#pragma once

#include "harness/suite/suite.h"

/* Reads the case's examples from `path`, and makes a case of each: the same kernel at the example's sizes, with its
 * inputs and expected outputs. *numbers are their places in the file. One that does not fit is ERR_FAILED. */
bool examples_load(struct arena *arena, struct bench_case **cases, size_t **numbers, size_t *count,
                   const struct bench_case *bench, const char *path, struct error *err);

/* samples.c: C2TACO's *_io.json, which lists the values that go into a function and come out, without shapes or types.
 */

struct variable {
    const char *name;
    long double *values;
    size_t count;
};

struct variables {
    struct variable *items;
    size_t count;
};

struct example {
    size_t number; /* in the file, from 1 */
    struct variables inputs, outputs;
};

/* Gives each distinct sample once. Fails with ERR_FAILED, naming `origin`. */
bool samples_parse(struct arena *arena, struct example **samples, size_t *count, const char *text, size_t length,
                   const char *origin, struct error *err);
/* By its exact name, or else whatever the letter case. NULL if there is none. */
const struct variable *variables_find(struct variables variables, const char *name);
