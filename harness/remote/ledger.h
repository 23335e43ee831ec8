/* The commits of which a machine has said that nothing is left to measure, so that a history with nothing new reaches
 * for no machine. It lies in DATA/complete/, and may be deleted. */
#pragma once

#include "base/json.h"

struct ledger {
    const char *path;
    json_t *commits; /* id -> the number of its cases that the store then had */
};

/* `key` stands for all that decides which cases a commit has. */
struct ledger ledger_open(struct arena *arena, const char *data, const char *key);
/* False too if the store has lost some of them. */
bool ledger_has(const struct ledger *ledger, const char *commit, size_t stored_cases);
bool ledger_add(struct ledger *ledger, const char *commit, size_t stored_cases, struct error *err);
