/* Linked with a program's objects and --wrap=cli_main, this gets that program's rows in place of the parser.
 * It prints its arguments in turn: @page, @tables, or a file as it is. */
#include "base/file.h"
#include "packaging/manual/manual.h"

enum { LONGEST_PART = 1 << 20 };

static bool print_part(struct arena *arena, const struct cli_program *program, const char *part, struct error *err) {
    char *text = NULL;
    if (text_equal(part, "@page"))
        manual_print_page(arena, program);
    else if (text_equal(part, "@tables"))
        manual_print_tables(arena, program);
    else if (file_read(arena, &text, NULL, part, LONGEST_PART, err))
        fputs(text, stdout);
    else
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail_errno(err, "cannot write to standard output");
}

int print_manual(const struct cli_program *program, int argc, char **argv) __asm__("__wrap_cli_main");

int print_manual(const struct cli_program *program, int argc, char **argv) {
    SCRATCH_ARENA(arena);
    struct error err = {0};
    bool ok = true;
    for (int i = 1; ok && i < argc; i++) ok = print_part(&arena, program, argv[i], &err);
    if (!ok) error_print(&err, stderr);
    return ok ? EXIT_FINE : EXIT_SYSTEM;
}
