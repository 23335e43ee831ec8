/* What is kept with a build to explain a change later: its disassembly, and the text that its generator wrote. */
#pragma once

#include "harness/build/build.h"
#include "harness/code/elf.h"
#include "results/runfile/provenance.h"

struct kept_binary {
    const char *path;
    struct elf_summary summary;
};

struct contents {
    struct kept_binary *binaries; /* the kernel's library first */
    size_t binary_count;
    struct strings other_hashes; /* of the files that are no code */
};

/* Writes the disassembly and the texts into the bundle that is being made. Where objdump can list the code, it also
 * sets the artifact's members about instructions. */
bool evidence_keep(struct making *making, struct artifact *artifact, const struct program *program,
                   const struct contents *contents, struct error *err);
/* {"disassembly", "files"}: the unified diffs between two bundles. Members are absent where nothing differs. */
json_t *evidence_compare(struct arena *arena, const char *base_folder, const char *head_folder);
