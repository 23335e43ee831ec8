/* Man pages and shell completion, written from a program's own rows of commands and options. */
#pragma once

#include "cli/options.h"

/* The sections of the man page that the rows give. */
void manual_print_page(struct arena *arena, const struct cli_program *program);
/* The rows as a function for bash or zsh, and the line that registers the shell's completer. */
void manual_print_tables(struct arena *arena, const struct cli_program *program);
