/* The files that a run or a gate can be written to, and the options that ask for them. */
#include "reporters/reporter.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

static const char *report_json(const struct report *report) {
    return report->run_files;
}

static const struct {
    size_t offset;
    const char *(*format)(const struct report *report);
} outputs[] = {
    {offsetof(struct report_options, json), report_json},
    {offsetof(struct report_options, gbench_json), report_gbench},
    {offsetof(struct report_options, markdown), report_markdown},
    {offsetof(struct report_options, html), report_html},
    {offsetof(struct report_options, junit), report_junit},
    {offsetof(struct report_options, csv), report_csv},
};

static const char *path_of(const struct report_options *options, size_t output) {
    return *(const char *const *)((const char *)options + outputs[output].offset);
}

struct strings report_paths(struct arena *arena, const struct report_options *options) {
    struct strings paths = {0};
    for (size_t i = 0; i < ARRAY_LEN(outputs); i++)
        if (path_of(options, i)) strings_push(arena, &paths, path_of(options, i));
    return paths;
}

bool reporters_check(const struct report_options *options, struct error *err) {
    SCRATCH_ARENA(arena);
    struct strings paths = report_paths(&arena, options);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (strings_contain((struct strings){paths.items, i}, path))
            return fail(err, ERR_INPUT, "two outputs would go to %s", text_equal(path, "-") ? "standard output" : path);
        if (!report_check_path(path, err)) return false;
    }
    return !options->upload || upload_check_url(options->upload, err);
}

bool reporters_write(const struct report_options *options, const struct report *report, struct error *err) {
    bool ok = true;
    for (size_t i = 0; i < ARRAY_LEN(outputs); i++) {
        struct error next;
        if (!path_of(options, i) || report_write_path(path_of(options, i), outputs[i].format(report), &next)) continue;
        if (!ok) error_print(err, stderr);
        *err = next;
        ok = false;
    }
    return ok;
}

FILE *report_stream(const struct report_options *options) {
    SCRATCH_ARENA(arena);
    return strings_contain(report_paths(&arena, options), "-") ? stderr : stdout;
}

bool report_check_path(const char *path, struct error *err) {
    if (text_equal(path, "-")) return true;
    if (file_is_folder(path)) return fail(err, ERR_INPUT, "cannot write %s: it is a folder", path);
    SCRATCH_ARENA(arena);
    return access(file_exists(path) ? path : path_parent(&arena, path), W_OK) == 0 ||
           fail(err, ERR_INPUT, "cannot write %s: %s", path, strerror(errno));
}

bool report_write_path(const char *path, const char *text, struct error *err) {
    struct stat info;
    bool to_stdout = text_equal(path, "-");
    /* A pipe, a device or a link must be written through, not replaced. */
    if (!to_stdout && (lstat(path, &info) != 0 || S_ISREG(info.st_mode)))
        return file_write(path, text, strlen(text), err);
    FILE *file = to_stdout ? stdout : fopen(path, "we");
    bool ok = (file && fputs(text, file) >= 0 && fflush(file) == 0) || fail_errno(err, "cannot write %s", path);
    if (file && !to_stdout) fclose(file);
    return ok;
}
