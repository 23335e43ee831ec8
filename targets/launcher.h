/* How bench-run's agent is started on a machine, with its standard input and output leading back to us.
 * A launcher is a file in launchers/ and a line in launcher.c. */
#pragma once

#include "base/process.h"
#include "targets/machine.h"

enum launch_purpose { LAUNCH_TO_PROBE, LAUNCH_TO_BUILD, LAUNCH_TO_MEASURE };

struct launch {
    const struct lab_machine *machine;
    enum launch_purpose purpose;
    const char *name;        /* unique, and safe in any command */
    struct strings excluded; /* nodes */
};

struct launcher {
    const char *name;
    bool has_nodes; /* the machine is a set of equal nodes, and a job waits in a queue for one of them */
    struct command (*command)(struct arena *arena, const struct launch *launch);
    /* Called after a launch that ended abnormally. Ends what may be left of it, and returns the reason why it ended,
     * or NULL if that is unknown. The hook may be NULL. */
    const char *(*clear_up)(struct arena *arena, const struct launch *launch);
};

/* Ends with NULL. */
extern const struct launcher *const all_launchers[];

/* For the launchers. */

/* The argument vector that, on the machine, runs its set-up commands and then the agent. */
struct strings launch_agent_words(struct arena *arena, const struct lab_machine *machine);
/* The ssh command that runs the argument vector `words` on `host`. */
struct strings launch_over_ssh(struct arena *arena, const struct lab_machine *machine, const char *host,
                               struct strings words);
/* As one word for a shell. */
const char *shell_quote(struct arena *arena, const char *text);
