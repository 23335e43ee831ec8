/* What the machines have done for a command that has not finished on all of them, so that the same command can do the
 * rest. It lies in DATA/unfinished/KEY/ until then, or until it is too old to stand for today's measurement. */
#pragma once

#include "targets/machine.h"

struct journal {
    const char *folder, *order_file;
    const char *order; /* a name for this command and its later tries */
    bool is_first_try;
};

/* Waits while another process has it, and then has it as long as the arena lasts. */
bool journal_open(struct arena *arena, struct journal *journal, const char *data, const char *key, bool afresh,
                  struct error *err);
/* Keeps a text of a machine's, in place of any other of that name. Any thread may call. */
bool journal_write(const struct journal *journal, const struct lab_machine *machine, const char *name, const char *text,
                   struct error *err);
/* The machine's texts, oldest first. */
bool journal_read(struct arena *arena, struct strings *texts, const struct journal *journal,
                  const struct lab_machine *machine, struct error *err);
/* For a command that has not finished. Its age counts from the end of the first try. */
void journal_leave(const struct journal *journal);
bool journal_forget(const struct journal *journal, struct error *err);
