/* Finds the measured commit that a branch is judged against. */
#pragma once

#include "results/store/store.h"

/* The nearest commit that has a run in the store, from `base` back along first parents; NULL if none has. The clone
 * knows the commits in between, of which the store may never have heard. `project` may be NULL. */
bool merge_base_measured(struct store *store, struct arena *arena, const char **id, const char *project,
                         const char *root, const char *base, struct error *err);
