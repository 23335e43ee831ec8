/* The webhook's messages that have not been delivered yet. */
#pragma once

#include "results/store/store.h"

/* Notes that the store has a webhook, and says whether it had one before. */
bool outbox_begin(struct store *store, bool *had_begun, struct error *err);
bool outbox_add(struct store *store, const char *message, struct error *err);
/* Gives the oldest message whose key is above *key, and sets *key to its own. Start from 0. NULL after the last. */
bool outbox_next(struct store *store, struct arena *arena, const char **message, int64_t *key, struct error *err);
bool outbox_remove(struct store *store, int64_t key, struct error *err);
