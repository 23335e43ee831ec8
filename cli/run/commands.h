/* The commands of bench-run. */
#pragma once

#include "cli/options.h"
#include "harness/jobs/session.h"
#include "reporters/reporter.h"
#include "targets/doctor.h"
#include "targets/registry.h"

struct trace_options {
    const char *name, *design, *events, *listing, *perfetto, *invocations, *device, *macs, *type;
    bool elementwise;
    struct strings reads, writes;
};

/* The keys of a machine's file. */
struct machine_options {
    const char *launcher, *host, *cpus, *program, *folder, *patience;
    const char *partition, *account, *constraint, *time_limit, *build_cpus;
    struct strings tags, devices, setup, ssh_options, slurm_options;
    bool accept;
};

struct settings {
    struct machine_options machine;
    struct strings on;
    struct trace_options trace;
    struct job job;
    struct report_options report;
    const char *machine_name, *merge_base;
    bool sensitivity;
};

/* job_call.c: a job's way from the options to the outputs. */
struct job_call {
    struct cli_call *call;
    struct report_options report;
    struct lab_machines machines; /* none without --on */
    struct session *session;
    struct dispatch *dispatch;
};

/* Checks the outputs and opens the session, before anything is measured. */
bool job_call_open(struct job_call **out, struct cli_call *call, struct job job, struct error *err);
/* Writes the outcomes' runs to the outputs, uploads, and sets the exit status. Passes on `ok`, whose error comes first.
 */
bool job_call_close(struct job_call *own, const struct outcome *outcomes, bool ok, struct error *err);
/* Does all of a job, here or on the machines of --on. */
bool job_call_run(struct cli_call *call, struct job job, struct error *err);

/* doctor.c: what can be known without measuring. */
bool doctor_print(struct cli_call *call, struct error *err);
void doctor_print_finding(struct doctor_finding finding);
/* sensitivity.c: takes a comparison that has its options but no suites. */
bool sensitivity_measure(struct cli_call *call, struct job job, struct error *err);

bool command_measure(struct cli_call *call, struct error *err);
bool command_history(struct cli_call *call, struct error *err);
bool command_compare(struct cli_call *call, struct error *err);
bool command_rank(struct cli_call *call, struct error *err);
bool command_bisect(struct cli_call *call, struct error *err);
bool command_profile(struct cli_call *call, struct error *err);
bool command_trace(struct cli_call *call, struct error *err);
bool command_flush(struct cli_call *call, struct error *err);
bool command_list(struct cli_call *call, struct error *err);
bool command_new(struct cli_call *call, struct error *err);
bool command_doctor(struct cli_call *call, struct error *err);
bool command_machine(struct cli_call *call, struct error *err);
