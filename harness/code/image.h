/* An ELF file as it is loaded: its bytes by address, and its functions. Addresses are those of its symbols. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

struct code_function {
    const char *name; /* NULL where only the unwind tables tell of it, as for TVM's parallel bodies */
    uint64_t start, end;
    bool is_stub; /* an entry of the PLT; its name is that of the symbol which it leads to, if any */
};

/* It lives in the arena. Fails with ERR_FAILED if the file is not a 64-bit ELF file. */
struct image;
bool image_open(struct arena *arena, struct image **image, const char *path, struct error *err);
/* The same for a file whose tables have been read. */
struct elf_file;
struct image *image_of_file(struct arena *arena, const struct elf_file *file);

/* NULL if the file holds nothing there. *available gets the number of bytes up to the end of that segment. */
const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *available);
/* In the order of their addresses. They do not overlap. */
const struct code_function *image_functions(const struct image *image, size_t *count);
/* Both return NULL if there is none. The second takes any alias, and never returns a stub. */
const struct code_function *image_function_at(const struct image *image, uint64_t address);
const struct code_function *image_function_named(const struct image *image, const char *name);
/* The name of the symbol whose address the loader puts into that slot, as in the GOT; else NULL. */
const char *image_slot_symbol(const struct image *image, uint64_t address);
