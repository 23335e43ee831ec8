/* What must be corrected in a copy of a library's code, so that it runs at another address beside the same data. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

/* Addresses are those of the library's symbols. */
struct address_range {
    uint64_t start, end;
};

struct fixups {
    struct address_range code;
    struct address_range jump_tables; /* they hold distances to the code, so they move with it; may be empty */
    uint32_t *displacements;          /* the addresses of 32-bit distances to what stays in place */
    size_t count;
};

/* Fails with ERR_FAILED where instructions cannot be decoded, and for a file with no code or too much. Data that lies
 * among the code may be taken for instructions, so check what a copy computes. */
bool fixups_find(struct arena *arena, struct fixups *fixups, const char *path, struct error *err);
/* The same for a file whose tables have been read. */
struct elf_file;
bool fixups_of_file(struct arena *arena, struct fixups *fixups, const struct elf_file *file, struct error *err);
