/* The entries of the procedure linkage table, on x86-64 and AArch64. Each jumps to the address in one slot. */
#pragma once

#include "harness/code/elf_file.h"

struct stub {
    uint64_t start, end;
    const struct elf_relocation *slot;
};

bool section_holds_stubs(const struct elf_section *section);
/* Leaves out the code that only serves lazy binding. */
struct stub *stubs_find(struct arena *arena, const struct elf_file *file, size_t *count);
