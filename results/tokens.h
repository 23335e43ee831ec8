/* Upload tokens. The store keeps only their hashes, each with the machines that it may write as. */
#pragma once

#include "results/store.h"

/* Makes one token for all the machines. This is the only time that it can be seen. */
bool token_add(struct store *store, struct arena *arena, const char **token, struct strings machines,
               struct error *err);
/* The machines that the token may write as: none if it is unknown. */
bool token_machines(struct store *store, struct arena *arena, struct strings *machines, const char *token,
                    struct error *err);
