/* The size and the identity of the code in an ELF file. Two builds of the same code have the same digest. */
#pragma once

#include "base/hash.h"

#include <stdint.h>

struct elf_summary {
    uint64_t code_size; /* of its executable sections; 0 if it has no section table */
    /* Of all that is loaded, leaving out what differs between two builds of the same code: debug information,
     * the build id, and the folders that it searches. */
    struct digest digest;
    struct digest constants; /* of its initial data alone */
    bool has_tables;         /* it has tables of addresses, through which it may call any of its functions */
};

/* Fails with ERR_FAILED if the file is not a 64-bit ELF file. */
bool elf_summarise(struct elf_summary *summary, const char *path, struct error *err);
bool elf_summarise_bytes(struct elf_summary *summary, const char *data, size_t length);
/* Judges by the first bytes. False also if they cannot be read. */
bool elf_is_file(const char *path);
