/* What a machine is made of. Unlike its environment, this stays the same over reboots and upgrades. */
#pragma once

#include "targets/topology.h"

/* An object of the arena's, with a string for each of hardware_keys(). Take `whole` from topology_load_whole().
 * `root` is put before /sys, /proc and /etc: "" for this machine. */
json_t *hardware_probe(struct arena *arena, const struct topology *whole, const char *root);
struct strings hardware_keys(struct arena *arena);
/* As "cpu A -> B", or NULL if `found` is the `registered` hardware. The id counts only if one was registered. */
const char *hardware_difference(struct arena *arena, const json_t *registered, const json_t *found);

/* All that a kernel's `needs` may name and that can be seen here: the architecture, CPU features and devices. */
struct strings hardware_offers(struct arena *arena, const char *root);
/* Checks that each need is offered, in any letter case. Fails with ERR_SKIPPED, naming the first that is not. */
bool hardware_meets(struct strings offers, struct strings needs, struct error *err);
