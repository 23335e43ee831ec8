/* A host that OpenSSH can reach without asking anything. One connection carries a whole job. */
#include "targets/launcher.h"

#include <math.h>

struct strings launch_over_ssh(struct arena *arena, const struct lab_machine *machine, const char *host,
                               struct strings words) {
    struct strings argv = STRINGS(arena, "ssh"), quoted = {0};
    /* The first value of an option wins, so the user's come first. */
    strings_extend(arena, &argv, machine->ssh_options);
    for (size_t i = 0; i < words.count; i++) strings_push(arena, &quoted, shell_quote(arena, words.items[i]));
    STRINGS_APPEND(arena, &argv, "-T", "-oBatchMode=yes", "-oRemoteCommand=none", "-oForwardX11=no",
                   arena_printf(arena, "-oConnectTimeout=%.0f", ceil(machine->patience)),
                   arena_printf(arena, "-oServerAliveInterval=%.0f", ceil(machine->patience / 2)), "--", host,
                   strings_join(arena, quoted, " "));
    return argv;
}

static struct command command(struct arena *arena, const struct launch *launch) {
    const struct lab_machine *machine = launch->machine;
    const char *host = machine->host ? machine->host : machine->name;
    return (struct command){.argv = launch_over_ssh(arena, machine, host, launch_agent_words(arena, machine))};
}

const struct launcher ssh_launcher = {.name = "ssh", .command = command};
