/* What is kept with a build to explain a change later: its disassembly, and the text that its generator wrote. */
#pragma once

#include "harness/build/build.h"
#include "harness/code/elf.h"

struct kept_binary {
    const char *path;
    struct elf_summary summary;
};

struct contents {
    struct kept_binary *binaries; /* the kernel's library first */
    size_t binary_count;
    struct strings other_hashes; /* of the files that are no code */
};

/* Writes that into the bundle that is being made. Where objdump can tell, the facts get "instructions", a hash that
 * addresses do not change, "instruction_count" and "vector_instructions". */
bool evidence_keep(struct making *making, const struct program *program, const struct contents *contents,
                   struct error *err);
/* {"disassembly", "files"}: the unified diffs between two bundles. Members are absent where nothing differs. */
json_t *evidence_compare(struct arena *arena, const char *base_folder, const char *head_folder);
