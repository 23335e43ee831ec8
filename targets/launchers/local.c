/* The machine that the command is given on. */
#include "base/file.h"
#include "targets/launcher.h"

static struct command command(struct arena *arena, const struct launch *launch) {
    struct lab_machine machine = *launch->machine;
    if (!machine.program) machine.program = path_resolve(arena, "/proc/self/exe");
    return (struct command){.argv = launch_agent_words(arena, &machine)};
}

const struct launcher local_launcher = {.name = "local", .command = command};
