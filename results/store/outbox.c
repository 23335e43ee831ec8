#include "results/store/outbox.h"

#include "results/store/parts.h"

bool outbox_begin(struct store *store, bool *had_begun, struct error *err) {
    bool ok = sql_run(store, NULL, "INSERT INTO webhook_begun SELECT 1 WHERE 1 NOT IN webhook_begun", NULL, err);
    *had_begun = !sqlite3_changes(store->db);
    return ok;
}

bool outbox_add(struct store *store, const char *message, struct error *err) {
    return sql_run(store, NULL, "INSERT INTO outbox (message) VALUES (?)", VALUES(sql_text(message)), err);
}

bool outbox_next(struct store *store, struct arena *arena, const char **message, int64_t *key, struct error *err) {
    return sql_run(store, key, "SELECT min(key) FROM outbox WHERE key > ?", VALUES(sql_integer(*key)), err) &&
           sql_find(store, arena, message, "SELECT message FROM outbox WHERE key = ?", VALUES(sql_integer(*key)), err);
}

bool outbox_remove(struct store *store, int64_t key, struct error *err) {
    return sql_run(store, NULL, "DELETE FROM outbox WHERE key = ?", VALUES(sql_integer(key)), err);
}
