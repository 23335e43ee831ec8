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
    bool has_nodes; /* the machine is several alike, and one is waited for in a queue */
    struct command (*command)(struct arena *arena, const struct launch *launch);
    /* After a launch that did not end in good order: ends what may be left of it, and says what became of it, or NULL.
     * May be NULL. */
    const char *(*clear_up)(struct arena *arena, const struct launch *launch);
};

/* NULL if there is none of that name. */
const struct launcher *launcher_find(const char *name);
struct strings launcher_names(struct arena *arena);

/* For the launchers. */

/* The words that, on the machine, run its set-up commands and then the agent. */
struct strings launch_agent_words(struct arena *arena, const struct lab_machine *machine);
/* The words that run those on `host`, by ssh. */
struct strings launch_over_ssh(struct arena *arena, const struct lab_machine *machine, const char *host,
                               struct strings words);
/* As one word for a shell. */
const char *shell_quote(struct arena *arena, const char *text);
