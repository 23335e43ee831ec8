/* The reports that are written from a `struct report`, and the options that ask for them. */
#include "reporters/report.h"
#include "reporters/reporter.h"

static const struct {
    size_t offset;
    const char *(*format)(const struct report *report);
} documents[] = {
    {offsetof(struct report_options, markdown), report_markdown},
    {offsetof(struct report_options, html), report_html},
    {offsetof(struct report_options, junit), report_junit},
    {offsetof(struct report_options, csv), report_csv},
};

static const char *path_of(const struct report_options *options, size_t document) {
    return *(const char *const *)((const char *)options + documents[document].offset);
}

struct strings report_paths(struct arena *arena, const struct report_options *options) {
    struct strings paths = {0};
    if (options->json) strings_push(arena, &paths, options->json);
    if (options->gbench_json) strings_push(arena, &paths, options->gbench_json);
    for (size_t i = 0; i < ARRAY_LEN(documents); i++)
        if (path_of(options, i)) strings_push(arena, &paths, path_of(options, i));
    return paths;
}

bool documents_check(const struct report_options *options, struct error *err) {
    struct arena arena = {0};
    struct strings paths = report_paths(&arena, options);
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *path = paths.items[i];
        if (strings_contain((struct strings){paths.items, i}, path))
            ok = fail(err, ERR_INPUT, "two outputs would go to %s", text_equal(path, "-") ? "standard output" : path);
        ok = ok && report_check_path(path, err);
    }
    arena_free(&arena);
    return ok;
}

bool documents_write(const struct report_options *options, const struct report *report, struct error *err) {
    bool ok = true;
    for (size_t i = 0; i < ARRAY_LEN(documents); i++)
        if (path_of(options, i)) ok &= report_write_path(path_of(options, i), documents[i].format(report), err);
    return ok;
}
