/* What the machines have done for a command that has not finished on all of them, so that the same command can do the
 * rest. It lies in DATA/unfinished/KEY/ until then, or until it is too old to stand for today's measurement. */
#pragma once

#include "harness/jobs/job.h"
#include "targets/machine.h"

struct unfinished {
    const char *folder, *order_file;
    const char *order; /* a name for this command and its later tries */
    bool is_first_try;
};

/* Waits while another process has it, and then has it as long as the arena lasts. */
bool unfinished_open(struct arena *arena, struct unfinished *unfinished, const char *data, const char *key, bool afresh,
                     struct error *err);
/* Keeps a machine's run file, or with no `run_id` the JSON of an outcome that has no run. Any thread may call. */
bool unfinished_keep(const struct unfinished *unfinished, const struct lab_machine *machine, const char *run_id,
                     const char *text, struct error *err);
/* The machine's outcome so far, with the runs of all tries as one. `is_partial`: the command has filters. */
bool unfinished_recall(struct arena *arena, struct outcome *outcome, bool *is_finished,
                       const struct unfinished *unfinished, const struct lab_machine *machine, bool is_partial,
                       struct error *err);
/* For a command that has not finished. Its age counts from the end of the first try. */
void unfinished_leave(const struct unfinished *unfinished);
bool unfinished_forget(const struct unfinished *unfinished, struct error *err);
