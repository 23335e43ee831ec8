#include "targets/launcher.h"

extern const struct launcher local_launcher, ssh_launcher, slurm_launcher;
const struct launcher *const all_launchers[] = {&local_launcher, &ssh_launcher, &slurm_launcher, NULL};

const char *shell_quote(struct arena *arena, const char *text) {
    return arena_printf(arena, "'%s'", text_replace(arena, text, "'", "'\\''"));
}

/* A login shell, since `module` and the user's PATH come from the profile. What the set-up reads and prints must stay
 * out of the conversation. */
struct strings launch_agent_words(struct arena *arena, const struct lab_machine *machine) {
    const char *program = machine->program ? machine->program : "bench-run";
    struct text script = {0};
    text_printf(&script, "cd 2>/dev/null; ");
    for (size_t i = 0; i < machine->setup.count; i++)
        text_printf(&script,
                    "eval %s </dev/null >&2 || { echo \"setup command %zu exited with status $?\" >&2; exit 1; }; ",
                    shell_quote(arena, machine->setup.items[i]), i + 1);
    bool at_home = text_starts(program, "~/");
    text_printf(&script, "exec %s%s machine agent --patience %.3fs", at_home ? "~/" : "",
                shell_quote(arena, program + (at_home ? strlen("~/") : 0)), machine->patience);
    return STRINGS(arena, "bash", "-l", "-c", text_finish(&script, arena));
}
