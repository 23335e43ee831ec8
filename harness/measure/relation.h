/* How two builds of a case relate, as far as their hashes tell. */
#pragma once

#include "harness/measure/subject.h"

/* From the closest to the farthest. */
enum build_relation {
    BUILDS_IDENTICAL,    /* equal `identity`: all code and data of their libraries are the same */
    BUILDS_SAME_KERNEL,  /* all that the kernel can reach is the same, and has the same places in its cache lines */
    BUILDS_KERNEL_MOVED, /* all that it can reach is the same, but some has other places in its cache lines */
    BUILDS_CHANGED,      /* anything else, also where a kernel's hash is unknown */
};

/* The other build is given by the `identity` and the artifact of a subject or of a kept_build, of any release. All but
 * BUILDS_CHANGED imply the same workload, environment, kind, symbol, settings, runtime, kept files, and names of system
 * libraries. Reads no file. */
enum build_relation build_relation(const struct subject *subject, const char *identity,
                                   const struct artifact *artifact);

static inline enum build_relation subjects_relation(const struct subject *a, const struct subject *b) {
    return build_relation(a, b->identity.hex, &b->bundle.facts.artifact);
}

/* Whether the two are `same` without being timed. */
static inline bool relation_needs_no_pairs(enum build_relation relation) {
    return relation <= BUILDS_SAME_KERNEL;
}
