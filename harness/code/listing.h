/* A kernel's disassembly without its addresses, so that two builds can be compared line by line. */
#pragma once

#include "base/text.h"

struct disassembly {
    const char *text;
    size_t instructions, vector_instructions;
};

/* From what `objdump -d --no-show-raw-insn` prints. It lives in the arena, which listing_of() goes on using. */
struct code_listing *listing_read(struct arena *arena, const char *disassembly);
/* The functions that `entry` can reach by name, or all if it is NULL or none has that name. Padding is left out, and
 * the targets of jumps become numbered labels. */
struct disassembly listing_of(struct arena *arena, struct code_listing *listing, const char *entry);
