/* The commands of bench-run. */
#pragma once

#include "cli/options.h"
#include "harness/jobs/session.h"

struct trace_options {
    const char *name, *design, *events, *listing, *perfetto, *invocations, *device, *macs, *type;
    bool elementwise;
    struct strings reads, writes;
};

/* The keys of a machine's file. */
struct machine_options {
    const char *launcher, *host, *cpus, *program, *folder, *patience;
    const char *partition, *account, *constraint, *time_limit, *jobs, *build_cpus;
    struct strings tags, devices, setup, ssh_options, slurm_options;
    bool accept;
};

struct settings {
    struct machine_options machine;
    struct strings on;
    struct trace_options trace;
    struct run_options run;
    const char *base, *merge_base, *head, *revision;
    bool again;
};

bool command_measure(struct cli_call *call, struct error *err);
bool command_history(struct cli_call *call, struct error *err);
bool command_compare(struct cli_call *call, struct error *err);
bool command_bisect(struct cli_call *call, struct error *err);
bool command_profile(struct cli_call *call, struct error *err);
bool command_trace(struct cli_call *call, struct error *err);
bool command_flush(struct cli_call *call, struct error *err);
bool command_list(struct cli_call *call, struct error *err);
bool command_new(struct cli_call *call, struct error *err);
bool command_doctor(struct cli_call *call, struct error *err);
bool command_machine(struct cli_call *call, struct error *err);
