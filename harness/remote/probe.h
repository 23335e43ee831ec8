/* Asking registered machines what they are. */
#pragma once

#include "harness/jobs/event.h"
#include "targets/registry.h"

struct machine_probe {
    const struct lab_machine *machine;
    struct event_sink *events;
    bool has_answered;
    struct error err; /* why not */
    json_t *hardware; /* as the machine's file would have it */
    json_t *doctor;   /* as in a run file */
    const char *version, *node;
    struct arena arena;
};

/* All at once. The result has one for each machine, and lives in the arena. */
struct machine_probe *machines_probe(struct arena *arena, struct lab_machines machines, struct event_sink *events);
