/* The registered machines: NAME.toml in $BENCH_MACHINES, or else in ~/.config/plumbline/machines. */
#pragma once

#include "targets/machine.h"

struct lab_machines {
    struct lab_machine *items;
    size_t count;
};

/* Gives the path of the machine's file, which need not exist. Fails with ERR_INPUT if the name is not allowed. */
bool registry_path(struct arena *arena, const char **path, const char *name, struct error *err);
/* Loads every registered machine, in order of name. */
bool registry_load_all(struct arena *arena, struct lab_machines *machines, struct error *err);
/* Loads the machines that the words select, each once and in order of name. A word is a name, a tag or "all", or
 * several of them between commas. A word that selects no machine is ERR_INPUT. */
bool registry_choose(struct arena *arena, struct lab_machines *machines, struct strings words, struct error *err);
/* Writes the machine's file: `text`, or if that is NULL its present content, with `hardware` as its [hardware]. */
bool registry_save(const struct lab_machine *machine, const char *text, const json_t *hardware, struct error *err);
