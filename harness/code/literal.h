/* String literals, which have no symbols. Without knowing where each ends, a kernel that can report an error would
 * reach all the constants of its library. */
#pragma once

#include "harness/code/library.h"

/* The bytes that may be read through a pointer into a section of constants. False unless it points to text, and
 * neither of its neighbours may be the rest of an array that it points into or just past. */
bool literal_find(struct address_span *text, struct library *library, const struct elf_section *section,
                  uint64_t address);
