/* The state of the machine that bears on measurement. What cannot be read is NULL or SWITCH_UNKNOWN, never a guess. */
#pragma once

#include "base/json.h"
#include "targets/topology.h"

enum switch_state { SWITCH_UNKNOWN, SWITCH_OFF, SWITCH_ON };

struct environment {
    const char *cpu_model;
    const char *cpu_features;
    const char *architecture;
    const char *kernel;
    const char *os;
    const char *governor;   /* of the allowed CPUs, joined by commas if they differ */
    const char *hypervisor; /* NULL on bare metal */
    const char *clock_source;
    enum switch_state turbo;
    const char *turbo_off_command;
    bool smt;
    double load; /* over the last minute; negative if unknown */
    unsigned packages, numa_nodes, cores, cpus, core_kinds;
    uint64_t memory_bytes;
    const char *allowed_cpus;
};

/* `root` is put before /sys, /proc and /etc: "" for this machine. */
struct environment environment_read(struct arena *arena, const struct topology *topology, const char *root);
/* Reads only this machine's architecture, kernel, CPU model and features, which needs no topology. */
struct environment environment_read_cpu(struct arena *arena);
/* The run file's "environment", owned by the arena. */
json_t *environment_json(struct arena *arena, const struct environment *environment);
/* The machine's name where the user gives none: its host name up to the first dot. */
const char *environment_host_name(struct arena *arena);
