/* Inside kind "taco". */
#pragma once

#include "harness/kinds/kinds.h"
#include "harness/tensor/problem.h"

struct taco_kernel {
    struct problem problem;
    struct strings schedule;
    const char *program; /* the user's choice of taco, or NULL */
};

/* The options that TACO wrote into the head of a file that it emitted. */
struct taco_options {
    const char *expression; /* NULL if the file does not tell */
    struct strings flags;
};

/* emitted.c */
struct taco_options taco_read_options(struct arena *arena, const char *path);
/* The value of a flag such as -f for one tensor, or NULL. */
const char *taco_option(struct arena *arena, const struct taco_options *options, const char *flag, const char *tensor);
/* A letter for each parameter of the source's function: 'a' for the first tensor, and so on. NULL if that is unknown.
 */
const char *taco_parameter_order(struct arena *arena, const char *path, const char *symbol, struct strings tensors);
/* TACO's name for a type, and the type of one of its names. NULL where there is none. */
const char *taco_type_name(const struct dtype *type);
const struct dtype *taco_type(const char *name);

/* keys.c: the function gets one argument for each tensor, as if it were dense, until provide() replaces them. */
bool taco_read(const struct scope *scope, struct function *function, struct error *err);
