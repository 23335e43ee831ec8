/* What comes with OP_MOVABLE: a file of these records, one after the other. */
#pragma once

#include "harness/code/fixups.h"

#include <limits.h>

/* A library whose code the worker is to copy to other addresses. The members are those of struct fixups. */
struct movable_library {
    char path[PATH_MAX];
    struct address_range code, jump_tables;
    uint64_t count;
    uint32_t displacements[];
};

/* In bytes, up to the next record. */
static inline size_t movable_library_size(size_t count) {
    return sizeof(struct movable_library) + (count + count % 2) * sizeof(uint32_t);
}
