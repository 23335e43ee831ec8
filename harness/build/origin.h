/* Where the code under test comes from, as far as a build needs to know. */
#pragma once

#include "base/file.h"
#include "base/json.h"
#include "base/process.h"

struct origin {
    const char *repo;   /* {repo} */
    const char *commit; /* {commit} */
    const char *tree;   /* a hash of the repository's content, edits included; "" outside one */
    /* Not NULL where {repo} is our checkout, which `prepare` turns into a build. This hash of tree, command and tools
     * then stands for all that lies under {repo}, so that a cached kernel is found without preparing. */
    const char *prepared_key;
    bool (*prepare)(void *context, struct error *err); /* does its work once; may be NULL */
    void *context;
    json_t *toolchain; /* that `prepare` builds with, or NULL. Complete once a step has been found or made */
};

static inline bool origin_prepare(const struct origin *origin, struct error *err) {
    return !origin || !origin->prepare || origin->prepare(origin->context, err);
}

static inline bool origin_covers(const struct origin *origin, const char *path) {
    return origin && origin->prepared_key && path_below(origin->repo, path);
}
