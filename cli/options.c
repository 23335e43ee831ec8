#include "cli/options.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/suggest.h"

#include <errno.h>

struct parser {
    const struct cli_program *program;
    const struct cli_command *command;
    struct arena *arena;
    char *settings;
    struct strings words; /* without the program's and the command's name */
    struct strings operands;
};

static const struct cli_command *find_command(const struct cli_program *program, const char *name) {
    for (size_t i = 0; i < program->command_count; i++)
        if (text_equal(program->commands[i].name, name)) return &program->commands[i];
    return NULL;
}

static const struct cli_option *find_row(const struct cli_program *program, const char *name) {
    for (size_t i = 0; i < program->option_count; i++)
        if (text_equal(program->options[i].name, name)) return &program->options[i];
    return NULL;
}

const struct cli_option *cli_find_option(const struct cli_program *program, const struct cli_command *command,
                                         const char *name) {
    SCRATCH_ARENA(arena);
    return strings_contain(strings_split(&arena, command->options, " "), name) ? find_row(program, name) : NULL;
}

static bool store(struct parser *parser, const struct cli_option *option, const char *text, struct error *err) {
    void *slot = parser->settings + option->offset;
    switch (option->type) {
    case OPTION_FLAG: *(bool *)slot = true; break;
    case OPTION_TEXT:
    case OPTION_OUTPUT: *(const char **)slot = text; break;
    case OPTION_LIST: strings_push(parser->arena, slot, text); break;
    case OPTION_DURATION: return clock_parse_duration(slot, text, err) || fail_context(err, "--%s", option->name);
    }
    return true;
}

static bool fail_unknown_option(struct parser *parser, const char *word, struct error *err) {
    struct strings names = strings_split(parser->arena, parser->command->options, " ");
    for (size_t i = 0; i < names.count; i++) names.items[i] = arena_printf(parser->arena, "--%s", names.items[i]);
    error_set(err, ERR_INPUT, "unknown option %s", word);
    return suggest_hint(err, word, names);
}

/* Reads the option at words[*at], and moves *at past its value. */
static bool parse_option(struct parser *parser, size_t *at, struct error *err) {
    const char *word = parser->words.items[*at], *equals = strchr(word, '=');
    const char *name = arena_strndup(parser->arena, word, strcspn(word, "="));
    const struct cli_option *option =
        text_starts(name, "--") ? cli_find_option(parser->program, parser->command, name + 2) : NULL;
    if (!option) return fail_unknown_option(parser, name, err);
    if (option->type == OPTION_FLAG)
        return equals ? fail(err, ERR_INPUT, "%s takes no value", name) : store(parser, option, "", err);
    const char *next = parser->words.items[*at + 1];
    if (option->type == OPTION_OUTPUT && !equals && (!next || text_starts(next, "--")))
        return store(parser, option, "-", err);
    const char *value = equals ? equals + 1 : parser->words.items[++*at];
    if (!value || !*value || (!equals && text_starts(value, "--")))
        return fail(err, ERR_INPUT, "%s needs a value: %s %s", name, name, option->argument);
    return store(parser, option, value, err);
}

static bool check_operands(const struct parser *parser, struct error *err) {
    const struct cli_command *command = parser->command;
    if (parser->operands.count < command->least_operands)
        error_set(err, ERR_INPUT, "too few arguments");
    else if (parser->operands.count > command->most_operands)
        error_set(err, ERR_INPUT, "unexpected argument \"%s\"", parser->operands.items[command->most_operands]);
    else
        return true;
    return fail_hint(err, "usage: %s %s%s%s; --help has examples", parser->program->name, command->name,
                     *command->name && *command->operands ? " " : "", command->operands);
}

static bool parse(struct parser *parser, struct error *err) {
    for (size_t i = 0; i < parser->program->option_count; i++) {
        const struct cli_option *option = &parser->program->options[i];
        if (option->fallback && !store(parser, option, option->fallback, err)) return false;
    }
    bool options_ended = false;
    for (size_t i = 0; i < parser->words.count; i++) {
        const char *word = parser->words.items[i];
        if (options_ended || word[0] != '-' || !word[1])
            strings_push(parser->arena, &parser->operands, word);
        else if (text_equal(word, "--"))
            options_ended = true;
        else if (!parse_option(parser, &i, err))
            return false;
    }
    return check_operands(parser, err);
}

/* The command is the first word that is neither an option nor an option's value. Returns that word. */
static const char *choose_command(struct parser *parser, int argc, char **argv) {
    int first = 1;
    while (first < argc && argv[first][0] == '-' && !text_equal(argv[first], "--")) {
        const struct cli_option *option = argv[first][1] ? find_row(parser->program, argv[first] + 2) : NULL;
        first += option && option->type != OPTION_FLAG ? 2 : 1;
    }
    const char *word = first < argc ? argv[first] : NULL;
    const struct cli_command *named = word && *word ? find_command(parser->program, word) : NULL;
    parser->command = named ? named : find_command(parser->program, "");
    for (int i = 1; i < argc; i++)
        if (!named || i != first) strings_push(parser->arena, &parser->words, argv[i]);
    return word;
}

static bool has_option(const struct parser *parser, const char *name) {
    for (size_t i = 0; i < parser->words.count && !text_equal(parser->words.items[i], "--"); i++)
        if (text_equal(parser->words.items[i], name)) return true;
    return false;
}

static struct strings command_names(const struct parser *parser) {
    struct strings names = {0};
    for (size_t i = 0; i < parser->program->command_count; i++)
        if (*parser->program->commands[i].name) strings_push(parser->arena, &names, parser->program->commands[i].name);
    return names;
}

static bool dispatch(struct parser *parser, const char *word, enum exit_status *status, struct error *err) {
    if (!parser->command) {
        error_set(err, ERR_INPUT, word ? "unknown command \"%s\"" : "name a command%s", word ? word : "");
        return suggest_hint(err, word ? word : "", command_names(parser));
    }
    if (!parse(parser, err)) return false;
    struct cli_call call = {parser->arena, parser->settings, parser->operands, EXIT_FINE};
    bool ok = parser->command->run(&call, err);
    *status = call.status;
    /* A mistyped command arrives as the first operand of the unnamed one. */
    const char *meant = !ok && !*parser->command->name && word ? suggest_nearest(word, command_names(parser)) : NULL;
    if (meant && err->kind == ERR_INPUT && !err->hint[0]) error_set_hint(err, "did you mean \"%s\"?", meant);
    return ok;
}

int cli_main(const struct cli_program *program, int argc, char **argv) {
    struct arena arena = {0};
    struct error err = {0};
    struct parser parser = {program, .arena = &arena, .settings = arena_alloc(&arena, 1, program->settings_size)};
    const char *word = choose_command(&parser, argc, argv);
    enum exit_status status = EXIT_FINE;
    if (argc < 2) {
        cli_print_help(program, NULL, stderr);
        status = EXIT_BAD_INPUT;
    } else if (has_option(&parser, "--help") || has_option(&parser, "-h")) {
        cli_print_help(program, parser.command && *parser.command->name ? parser.command : NULL, stdout);
    } else if (has_option(&parser, "--version")) {
        printf("%s %s\n", program->name, PLUMBLINE_VERSION);
    } else if (!dispatch(&parser, word, &status, &err)) {
        if (err.kind != ERR_INTERRUPTED) error_print(&err, stderr);
        status = err.kind == ERR_INPUT ? EXIT_BAD_INPUT : EXIT_SYSTEM;
    }
    /* A write that failed earlier leaves nothing to flush, and its errno is gone. */
    const char *unwritten = fflush(stdout) != 0 ? strerror(errno) : ferror(stdout) ? "part of it was lost" : NULL;
    if (unwritten && status == EXIT_FINE) {
        fprintf(stderr, "error: cannot write to standard output: %s\n", unwritten);
        status = EXIT_SYSTEM;
    }
    arena_free(&arena);
    if (err.kind == ERR_INTERRUPTED) interrupt_reraise();
    return (int)status;
}
