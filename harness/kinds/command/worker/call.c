/* Launches a program and waits for it. It inherits the worker's CPUs, counters and process group. */
#include "harness/worker/caller.h"

#include "base/file.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct kernel {
    struct arena *arena;
    struct strings argv;
    posix_spawn_file_actions_t actions;
};

struct call {
    struct kernel *kernel;
};

static bool open_kernel(struct arena *arena, struct kernel **kernel, void **library, const struct worker_job *job,
                        struct error *err) {
    const char *start = job_get(job, "start", 0), *output = job_get(job, "stdout", 0);
    *library = NULL;
    *kernel = arena_alloc(arena, 1, sizeof **kernel);
    (*kernel)->arena = arena;
    for (size_t i = 0; job_get(job, "word", i); i++) strings_push(arena, &(*kernel)->argv, job_get(job, "word", i));
    for (size_t i = 0; job_get(job, "env", i); i++) putenv(arena_strdup(arena, job_get(job, "env", i)));
    posix_spawn_file_actions_init(&(*kernel)->actions);
    posix_spawn_file_actions_addopen(&(*kernel)->actions, STDOUT_FILENO, output ? output : "/dev/null",
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    setenv("PWD", start, 1);
    return folder_make(start, err) && (chdir(start) == 0 || fail_errno(err, "cannot enter %s", start));
}

static struct call *bind_call(struct arena *arena, struct kernel *kernel, const struct worker_job *job, void **values) {
    (void)job, (void)values;
    struct call *call = arena_alloc(arena, 1, sizeof *call);
    call->kernel = kernel;
    return call;
}

static bool launch(const struct kernel *kernel, struct error *err) {
    const char *path = kernel->argv.items[0];
    pid_t pid = 0;
    int status = 0, problem = posix_spawn(&pid, path, &kernel->actions, NULL, (char **)kernel->argv.items, environ);
    if (problem) return fail(err, ERR_FAILED, "cannot start %s: %s", path_name(path), strerror(problem));
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (status == 0) return true;
    enum error_kind kind = WIFSIGNALED(status)                ? ERR_CRASHED
                           : WEXITSTATUS(status) == EXIT_SKIP ? ERR_SKIPPED
                                                              : ERR_FAILED;
    return fail(err, kind, "it %s", process_describe_end(kernel->arena, status));
}

static bool run(struct call *call, uint64_t times, struct error *err) {
    for (; times; times--)
        if (!launch(call->kernel, err)) return false;
    return true;
}

const struct caller command_caller = {.name = "command", .open = open_kernel, .bind = bind_call, .run = run};
