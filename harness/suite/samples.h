/* C2TACO's *_io.json: samples of what goes into a function and what comes out. It tells no shapes and no types. */
#pragma once

#include "base/text.h"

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
