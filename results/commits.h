/* The commits that the store knows of. */
#pragma once

#include "results/commit_order.h"
#include "results/store.h"

/* Every commit that any machine measured for the project, oldest first. */
bool store_commits(struct store *store, struct arena *arena, struct commit **commits, size_t *count,
                   const char *project, struct error *err);
