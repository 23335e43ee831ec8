#include "results/detect/detect.h"
#include "base/json.h"
#include "cli/report/commands.h"

#include <stdlib.h>

/* A value that is null or not finite was not measured: it keeps its place and takes no part. */
static bool find_changes(struct arena *arena, json_t *changes, const json_t *values, const char *origin,
                         struct error *err) {
    size_t count = 0, size = json_array_size(values);
    double *numbers = arena_alloc(arena, size, sizeof *numbers);
    size_t *places = arena_alloc(arena, size, sizeof *places);
    for (size_t i = 0; i < size; i++) {
        const json_t *value = json_array_get(values, i);
        if (json_is_null(value)) continue;
        if (!json_is_number(value)) return fail(err, ERR_INPUT, "%s: values[%zu] is not a number", origin, i);
        places[count] = i;
        numbers[count++] = json_number_value(value);
    }
    struct level_step *steps = NULL;
    size_t found = detect_steps(arena, &steps, numbers, count);
    for (size_t i = 0; i < found; i++) json_array_append_new(changes, json_integer((json_int_t)places[steps[i].index]));
    return true;
}

static bool answer_line(struct arena *arena, const char *line, size_t length, size_t number, struct error *err) {
    const char *origin = arena_printf(arena, "line %zu", number);
    json_t *series = NULL, *changes = json_own(arena, json_array());
    if (!json_parse_foreign(arena, &series, line, length, origin, err)) return false;
    const char *name = json_get_text(series, "name");
    const json_t *values = json_object_get(series, "values");
    if (!name || !json_is_array(values)) {
        error_set(err, ERR_INPUT, "%s: %s", origin, name ? "values must be a list of numbers" : "name must be text");
        return fail_hint(err, "give one series a line, as {\"name\": \"a\", \"values\": [1.5, 1.6]}");
    }
    if (!find_changes(arena, changes, values, origin, err)) return false;
    fputs(json_format(arena, json_own(arena, json_pack("{sssO}", "name", name, "changes", changes))), stdout);
    return fflush(stdout) == 0 || fail_errno(err, "cannot write the changes");
}

bool report_detect(struct cli_call *call, struct error *err) {
    (void)call;
    char *line = NULL;
    size_t capacity = 0, number = 0;
    bool ok = true;
    for (ssize_t length; ok && (length = getline(&line, &capacity, stdin)) >= 0;) {
        SCRATCH_ARENA(arena);
        number++;
        if (strspn(line, " \t\r\n\xef\xbb\xbf") < (size_t)length)
            ok = answer_line(&arena, line, (size_t)length, number, err);
    }
    /* When getline() runs out of memory, it marks the stream with neither an error nor its end. */
    ok = ok && ((feof(stdin) && !ferror(stdin)) || fail_errno(err, "cannot read standard input"));
    free(line);
    return ok;
}
