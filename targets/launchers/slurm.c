/* A partition of a Slurm cluster, from here or through its login host. Unlike sbatch, salloc and srun carry the
 * conversation, return at once, and take their job with them when they end. */
#include "base/clock.h"
#include "targets/launcher.h"

#include <math.h>
#include <unistd.h>

static const double COMPLETING_TIME = 3;

/* Inside a job of the user's own, these would make ours a mere step of it, on a node that it shares. */
static struct strings without_outer_job(struct arena *arena) {
    struct strings removed = {0};
    for (char **entry = environ; *entry; entry++)
        if (text_starts(*entry, "SLURM_") && !text_starts(*entry, "SLURM_CONF") &&
            !text_starts(*entry, "SLURM_CLUSTERS="))
            strings_push(arena, &removed, text_until(arena, *entry, "="));
    return removed;
}

static struct command on_login_host(struct arena *arena, const struct lab_machine *machine, struct strings words) {
    if (!machine->host) return (struct command){.argv = words, .env = without_outer_job(arena)};
    /* Clusters often put Slurm on the PATH in the profile. */
    struct strings shell = STRINGS(arena, "bash", "-l", "-c", "exec \"$@\"", "bash");
    return (struct command){.argv =
                                launch_over_ssh(arena, machine, machine->host, strings_concat(arena, shell, words))};
}

static void add_option(struct arena *arena, struct strings *words, const char *name, const char *value) {
    if (value) strings_printf(arena, words, "--%s=%s", name, value);
}

/* srun --exclusive alone would get the whole node, but give its task one CPU of it. */
static struct command command(struct arena *arena, const struct launch *launch) {
    const struct lab_machine *machine = launch->machine;
    const char *cpus = launch->purpose == LAUNCH_TO_BUILD ? arena_printf(arena, "%u", machine->build_cpus) : NULL;
    struct strings words = strings_concat(arena, STRINGS(arena, "salloc"), machine->slurm_options);
    STRINGS_APPEND(arena, &words, "--nodes=1", "--ntasks=1", "--no-bell");
    add_option(arena, &words, "job-name", launch->name);
    add_option(arena, &words, "partition", machine->partition);
    add_option(arena, &words, "account", machine->account);
    add_option(arena, &words, "constraint", machine->constraint);
    add_option(arena, &words, "cpus-per-task", cpus);
    if (machine->time_limit > 0)
        add_option(arena, &words, "time", arena_printf(arena, "%.0f", ceil(machine->time_limit / 60)));
    if (launch->excluded.count) add_option(arena, &words, "exclude", strings_join(arena, launch->excluded, ","));
    if (launch->purpose == LAUNCH_TO_MEASURE) strings_push(arena, &words, "--exclusive");
    STRINGS_APPEND(arena, &words, "srun", "--mpi=none", "--chdir=/");
    add_option(arena, &words, "cpus-per-task", cpus);
    if (launch->purpose == LAUNCH_TO_MEASURE) strings_push(arena, &words, "--cpu-bind=none");
    strings_extend(arena, &words, launch_agent_words(arena, machine));
    return on_login_host(arena, machine, words);
}

static const char *ask(struct arena *arena, const struct lab_machine *machine, struct strings words) {
    struct command asking = on_login_host(arena, machine, words);
    struct command_result result;
    asking.keep_stdout = asking.outlasts_interrupt = true;
    asking.timeout = machine->patience;
    return command_run(arena, &result, &asking, ERROR_IGNORED) ? result.output : "";
}

/* Its id and state. A job is COMPLETING for a moment, whatever ended it. */
static struct strings find_job(struct arena *arena, const struct lab_machine *machine, const char *name) {
    struct strings words = STRINGS(arena, "squeue", "--noheader", "--states=all", "--format=%i %T", name);
    for (double deadline = clock_now() + COMPLETING_TIME;; clock_sleep(0.2)) {
        struct strings job = strings_split(arena, ask(arena, machine, words), " \n");
        if (!strings_contain(job, "COMPLETING") || clock_now() > deadline) return job;
    }
}

static const char *clear_up(struct arena *arena, const struct launch *launch) {
    static const char *const fates[][2] = {{"CANCELLED", "was cancelled"},
                                           {"TIMEOUT", "reached its time limit"},
                                           {"NODE_FAIL", "lost its node"},
                                           {"PREEMPTED", "was preempted"},
                                           {"OUT_OF_MEMORY", "ran out of memory"}};
    const char *name = arena_printf(arena, "--name=%s", launch->name);
    struct strings job = find_job(arena, launch->machine, name);
    ask(arena, launch->machine, STRINGS(arena, "scancel", name));
    const char *fate = job.count >= 2 ? TEXT_LOOK_UP(fates, job.items[job.count - 1], NULL) : NULL;
    return fate ? arena_printf(arena, "Slurm job %s %s", job.items[job.count - 2], fate) : NULL;
}

const struct launcher slurm_launcher = {.name = "slurm", .has_nodes = true, .command = command, .clear_up = clear_up};
