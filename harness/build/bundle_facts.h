/* What is known about the content of a bundle (bundle.h). As JSON it lies in the build cache's manifests and in the
 * anchors' files, so later versions must go on reading it. */
#pragma once

#include "base/json.h"

#include <stdint.h>

struct bundle_part {
    const char *name;
    const char *hash; /* NULL for a library of the system, which is not copied */
};

struct bundle_parts {
    struct bundle_part *items;
    size_t count;
};

struct bundle_facts {
    const char *hash;              /* of all the code: two bundles with the same hash are the same code */
    struct bundle_parts libraries; /* all that the kernel loads */
    struct bundle_parts files;     /* the program's kept files */
    struct strings runtime;        /* the names of the libraries to load first, in order */
    struct strings settings;
    uint64_t code_size;
    bool has_library;
    /* A hash of the disassembly that addresses do not change. NULL, and the counts 0, where objdump could not tell. */
    const char *instructions;
    uint64_t instruction_count, vector_instructions;
};

/* Returns false if a member is missing or has the wrong type. The strings stay those of `json`. */
bool bundle_facts_read(struct arena *arena, struct bundle_facts *facts, const json_t *json);
/* Both return a new reference. Names and settings must be UTF-8. */
json_t *bundle_facts_json(const struct bundle_facts *facts);
json_t *bundle_parts_json(struct bundle_parts parts);
