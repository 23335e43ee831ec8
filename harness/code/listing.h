/* A kernel's disassembly without its addresses, so that two builds can be compared line by line. */
#pragma once

#include "base/text.h"

struct disassembly {
    const char *text;
    size_t instructions, vector_instructions;
};

/* From what `objdump -d --no-show-raw-insn` prints. Keeps the functions that `entry` can reach by name, or all if it
 * is NULL or none has that name. Padding is left out, and the targets of jumps become numbered labels. */
struct disassembly listing_make(struct arena *arena, const char *disassembly, const char *entry);
