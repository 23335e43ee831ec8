#include "harness/remote/ledger.h"

#include "base/file.h"

enum { LARGEST_FILE = 64 << 20 };

struct ledger ledger_open(struct arena *arena, const char *data, const char *key) {
    struct ledger ledger = {.path = arena_printf(arena, "%s/complete/%s.json", data, key)};
    struct error none;
    char *text = NULL;
    size_t length = 0;
    if (!file_read(arena, &text, &length, ledger.path, LARGEST_FILE, &none) ||
        !json_parse(arena, &ledger.commits, text, length, ledger.path, &none) || !json_is_object(ledger.commits))
        ledger.commits = json_own(arena, json_object());
    return ledger;
}

bool ledger_has(const struct ledger *ledger, const char *commit, size_t stored_cases) {
    return json_get_number(ledger->commits, commit) <= (double)stored_cases;
}

bool ledger_add(struct ledger *ledger, const char *commit, size_t stored_cases, struct error *err) {
    struct arena arena = {0};
    json_object_set_new(ledger->commits, commit, json_integer((json_int_t)stored_cases));
    const char *text = json_format(&arena, ledger->commits);
    bool ok = folder_make(path_parent(&arena, ledger->path), err) && file_write(ledger->path, text, strlen(text), err);
    arena_free(&arena);
    return ok;
}
