/* Changes for the terminal. */
#pragma once

#include "results/changes/changes.h"

/* Without `in_full`, long lists are cut short and diffs are left out. */
void print_changes(FILE *stream, struct arena *arena, struct changes changes, bool in_full);
