#include "reporters/reporter.h"

#include "base/file.h"
#include "reporters/upload.h"

#include <errno.h>
#include <unistd.h>

extern const struct reporter json_reporter, gbench_reporter;

static const struct reporter *const reporters[] = {&json_reporter, &gbench_reporter};

bool reporters_check(const struct report_options *options, struct error *err) {
    for (size_t i = 0; i < ARRAY_LEN(reporters); i++)
        if (reporters[i]->check && !reporters[i]->check(options, err)) return false;
    return documents_check(options, err) && (!options->upload || upload_check_url(options->upload, err));
}

bool reporters_write(const struct report_options *options, const struct report *report, const struct run *first,
                     const char *text, struct error *err) {
    bool ok = true;
    for (size_t i = 0; i < ARRAY_LEN(reporters); i++) ok &= reporters[i]->write(options, first, text, err);
    return documents_write(options, report, err) && ok;
}

FILE *report_stream(const struct report_options *options) {
    struct arena arena = {0};
    bool taken = strings_contain(report_paths(&arena, options), "-");
    arena_free(&arena);
    return taken ? stderr : stdout;
}

bool report_check_path(const char *path, struct error *err) {
    if (text_equal(path, "-")) return true;
    if (file_is_folder(path)) return fail(err, ERR_INPUT, "cannot write %s: it is a folder", path);
    struct arena arena = {0};
    bool ok = access(file_exists(path) ? path : path_parent(&arena, path), W_OK) == 0 ||
              fail(err, ERR_INPUT, "cannot write %s: %s", path, strerror(errno));
    arena_free(&arena);
    return ok;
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
