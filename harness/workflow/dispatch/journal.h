/* What the machines have done for a command that has not finished on all of them, so that the same command can do the
 * rest. It lies in DATA/unfinished/KEY/ until then, or until it is too old to stand for today's measurement. */
#pragma once

#include "base/json.h"

struct journal {
    const char *folder;
    const char *order; /* a name for this command and its later tries */
};

bool journal_open(struct arena *arena, struct journal *journal, const char *data, const char *key, bool afresh,
                  struct error *err);
/* Keeps a text of a machine's, in place of any other of that name. Any thread may call. */
bool journal_write(const struct journal *journal, const char *machine, const char *name, const char *text,
                   struct error *err);
/* The machine's texts, oldest first. */
bool journal_read(struct arena *arena, struct strings *texts, const struct journal *journal, const char *machine,
                  struct error *err);
bool journal_forget(const struct journal *journal, struct error *err);
