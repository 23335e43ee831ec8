/* The registered machines: NAME.toml in $BENCH_MACHINES, or else in ~/.config/plumbline/machines. */
#pragma once

#include "targets/machine.h"

struct lab_machines {
    struct lab_machine *items;
    size_t count;
};

/* Fails with ERR_INPUT if no machine could have that name. */
bool registry_path(struct arena *arena, const char **path, const char *name, struct error *err);
/* In order of name. */
bool registry_load_all(struct arena *arena, struct lab_machines *machines, struct error *err);
/* Those that the words name, each once and in order of name. A word is a name, a tag or "all", or several of them
 * between commas. One that names no machine is ERR_INPUT. */
bool registry_choose(struct arena *arena, struct lab_machines *machines, struct strings words, struct error *err);
/* Saves `text`, or else what the machine's file holds, with that hardware. */
bool registry_save(const struct lab_machine *machine, const char *text, const json_t *hardware, struct error *err);
