#include "results/tokens.h"

#include "base/hash.h"
#include "results/runfile/read.h"
#include "results/sql.h"

#include <time.h>

/* Too many to guess, so a fast hash without salt protects them as well as a slow one. */
enum { TOKEN_BYTES = 24 };

static bool add_rows(struct store *store, const char *token, struct strings machines, struct error *err) {
    struct digest hash = hash_bytes(token, strlen(token));
    for (size_t i = 0; i < machines.count; i++)
        if (!run_check_name(machines.items[i], "the machine's name", err) ||
            !sql_run(store, NULL, "INSERT OR IGNORE INTO tokens (hash, machine, created) VALUES (?, ?, ?)",
                     VALUES(sql_text(hash.hex), sql_text(machines.items[i]), sql_integer(time(NULL))), err))
            return false;
    return true;
}

bool token_add(struct store *store, struct arena *arena, const char **token, struct strings machines,
               struct error *err) {
    /* The prefix lets people and secret scanners tell what it is. */
    *token = arena_printf(arena, "plumb_%s", hash_random_hex(arena, TOKEN_BYTES));
    return sql_begin_writing(store, err) && sql_finish(store, add_rows(store, *token, machines, err), err);
}

bool token_machines(struct store *store, struct arena *arena, struct strings *machines, const char *token,
                    struct error *err) {
    struct digest hash = hash_bytes(token, strlen(token));
    return sql_list(store, arena, machines, "SELECT machine FROM tokens WHERE hash = ? ORDER BY machine",
                    VALUES(sql_text(hash.hex)), err);
}
