/* The collector's tokens. The store keeps only their hashes, each with the machines that it may write as. */
#pragma once

#include "results/store/store.h"

#include <time.h>

struct token {
    const char *id; /* the start of its hash, which is no secret */
    time_t created;
    const char *note;
    struct strings machines; /* none if it may only read */
};

struct tokens {
    struct token *items;
    size_t count;
};

/* Makes one token for all the machines. This is the only time that it can be seen. `note` may be NULL. */
bool token_add(struct store *store, struct arena *arena, const char **secret, struct strings machines, const char *note,
               struct error *err);
/* token->id is NULL if it is unknown. */
bool token_find(struct store *store, struct arena *arena, struct token *token, const char *secret, struct error *err);
/* Oldest first. */
bool token_list(struct store *store, struct arena *arena, struct tokens *tokens, struct error *err);
/* Each name is a token's id or the token itself; `ids` gets the ids. If one is unknown, none is revoked: ERR_INPUT. */
bool token_revoke(struct store *store, struct arena *arena, struct strings *ids, struct strings names,
                  struct error *err);
