/* What is known about the content of a bundle (bundle.h). As JSON it lies in the build cache's manifests and in the
 * anchors' files, so later versions must go on reading it. */
#pragma once

#include "results/runfile/provenance.h"

/* Stands in place of the hash of a library that belongs to the system, and is not copied. */
#define SYSTEM_LIBRARY "system"

struct bundle_facts {
    struct artifact artifact; /* without `env` and `diff`. Two bundles with the same hash are the same code */
    struct components files;  /* the program's kept files; each one's version is its hash */
    struct strings runtime;   /* the names of the libraries to load first, in order */
    struct strings settings;
    json_int_t code_size;
    bool has_library;
};

/* Returns false if a member is missing or has the wrong type. The strings stay those of `json`. */
bool bundle_facts_read(struct arena *arena, struct bundle_facts *facts, const json_t *json);
/* Returns a new reference. A setting that is not UTF-8 is left out. */
json_t *bundle_facts_json(const struct bundle_facts *facts);
