#include "results/store/tokens.h"

#include "base/hash.h"
#include "results/runfile/read.h"
#include "results/store/parts.h"

/* Too many to guess, so a fast hash without salt protects them as well as a slow one. */
enum { TOKEN_BYTES = 24, ID_DIGITS = 12 };
/* It lets people and secret scanners tell what it is. */
static const char PREFIX[] = "plumb_";

#define SELECT_TOKENS "SELECT hash, created, note, machine FROM tokens LEFT JOIN token_machines USING (hash)"

bool token_add(struct store *store, struct arena *arena, const char **secret, struct strings machines, const char *note,
               struct error *err) {
    *secret = arena_printf(arena, "%s%s", PREFIX, hash_random_hex(arena, TOKEN_BYTES));
    struct digest hash = hash_bytes(*secret, strlen(*secret));
    if (!store_begin_writing(store, err)) return false;
    bool ok = (!note || run_check_name(note, "the note", err)) &&
              sql_run(store, NULL, "INSERT INTO tokens (hash, created, note) VALUES (?, ?, ?)",
                      VALUES(sql_text(hash.hex), sql_integer(time(NULL)), sql_text(note ? note : "")), err);
    for (size_t i = 0; ok && i < machines.count; i++)
        ok = run_check_name(machines.items[i], "the machine's name", err) &&
             sql_run(store, NULL, "INSERT OR IGNORE INTO token_machines (hash, machine) VALUES (?, ?)",
                     VALUES(sql_text(hash.hex), sql_text(machines.items[i])), err);
    return store_end(store, ok, err);
}

static bool gather(struct arena *arena, struct tokens *tokens, struct query query, struct error *err) {
    struct token *last = NULL;
    *tokens = (struct tokens){0};
    while (query_next(&query)) {
        if (!last || !text_starts(query_text(&query, 0), last->id)) {
            last = ARENA_PUSH(arena, tokens->items, tokens->count);
            *last = (struct token){arena_strndup(arena, query_text(&query, 0), ID_DIGITS), query_integer(&query, 1),
                                   .note = query_copy(arena, &query, 2)};
        }
        if (query_text(&query, 3)) strings_push(arena, &last->machines, query_copy(arena, &query, 3));
    }
    return query_end(&query, err);
}

bool token_find(struct store *store, struct arena *arena, struct token *token, const char *secret, struct error *err) {
    struct digest hash = hash_bytes(secret, strlen(secret));
    struct tokens found;
    bool ok =
        gather(arena, &found,
               query_start(store, SELECT_TOKENS " WHERE hash = ? ORDER BY machine", VALUES(sql_text(hash.hex))), err);
    *token = found.count ? found.items[0] : (struct token){0};
    return ok;
}

bool token_list(struct store *store, struct arena *arena, struct tokens *tokens, struct error *err) {
    return gather(arena, tokens, query_start(store, SELECT_TOKENS " ORDER BY tokens.rowid, machine", NULL), err);
}

static bool revoke_one(struct store *store, struct arena *arena, struct strings *ids, const char *name,
                       struct error *err) {
    name = text_trim(arena_strdup(arena, name));
    struct digest hash = hash_bytes(name, strlen(name));
    const char *id = text_starts(name, PREFIX) ? arena_strndup(arena, hash.hex, ID_DIGITS) : name;
    if (strings_contain(*ids, id)) return true;
    strings_push(arena, ids, id);
    if (!sql_run(store, NULL, "DELETE FROM tokens WHERE substr(hash, 1, ?) = lower(?)",
                 VALUES(sql_integer(ID_DIGITS), sql_text(id)), err))
        return false;
    if (sqlite3_changes(store->db)) return true;
    error_set(err, ERR_INPUT, "no token has the id \"%s\", so none was revoked", text_clean(arena, id));
    return fail_hint(err, "\"bench-report token list\" shows the ids");
}

bool token_revoke(struct store *store, struct arena *arena, struct strings *ids, struct strings names,
                  struct error *err) {
    *ids = (struct strings){0};
    if (!store_begin_writing(store, err)) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) ok = revoke_one(store, arena, ids, names.items[i], err);
    return store_end(store, ok, err);
}
