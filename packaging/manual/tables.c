#include "packaging/manual/manual.h"

static const char *quoted(struct arena *arena, const char *text) {
    return arena_printf(arena, "'%s'", text_replace(arena, text, "'", "'\\''"));
}

static void print_entry(struct arena *arena, const char *table, const char *key, const char *value) {
    printf("    %s[%s]=%s\n", table, key, quoted(arena, value));
}

void manual_print_tables(struct arena *arena, const struct cli_program *program) {
    struct strings names = {0};
    printf("\n_plumbline_%s() {\n", program->name);
    for (const struct cli_command *row = program->commands; row < program->commands + program->command_count; row++) {
        const char *key = *row->name ? row->name : "_";
        if (*row->name) strings_push(arena, &names, row->name);
        print_entry(arena, "summary_of", key, row->summary);
        print_entry(arena, "options_of", key, row->options);
        print_entry(arena, "forms_of", key, strings_join(arena, cli_forms(arena, row), ";"));
    }
    for (const struct cli_option *row = program->options; row < program->options + program->option_count; row++) {
        print_entry(arena, "help_of", row->name, row->help);
        if (row->argument) print_entry(arena, "argument_of", row->name, row->argument);
    }
    printf("    command_names=%s\n", quoted(arena, strings_join(arena, names, " ")));
    printf("    suite_kinds=%s\n}\n\n_plumbline_register %s\n", quoted(arena, SUITE_KINDS), program->name);
}
