/* What is kept with a build to explain a change later: its disassembly, and the text that its generator wrote. */
#pragma once

#include "harness/build/build.h"

/* Writes that into the bundle that is being made. `code` lists its binaries, and `other` the hashes of its other files.
 * Where objdump can tell, the facts get "instructions", a hash that addresses do not change, "instruction_count" and
 * "vector_instructions". */
bool evidence_keep(struct making *making, const struct program *program, struct strings code, struct strings other,
                   struct error *err);
/* {"disassembly", "files"}: the unified diffs between two bundles. Members are absent where nothing differs. */
json_t *evidence_compare(struct arena *arena, const char *base_folder, const char *head_folder);
