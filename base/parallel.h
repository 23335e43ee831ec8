/* A thread for each element of an array. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct parallel {
    void *items;
    size_t count, size;
    size_t error_offset; /* of the struct error in an element, which says so if its thread cannot start */
    void *(*work)(void *item);
    void (*meanwhile)(void *context); /* called ten times a second in the caller's thread; may be NULL */
    void *context;
};

/* Returns when all have ended. */
void parallel_run(struct parallel each);
