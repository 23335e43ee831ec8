/* The CPU time and the peak memory of a command with all its descendants. */
#include "harness/observer/parts.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const double LEAST_PERIOD = 0.05, MOST_SHARE_OF_CPU = 0.05;
/* The fields of /proc/PID/stat, counted from the one after the program's name. */
enum { FIELD_PARENT = 1, FIELD_FIRST_TIME = 11, FIELD_LAST_TIME = 14, LONGEST_ANCESTRY = 256 };

struct task {
    const char *id, *parent;
    double cpu_time; /* with that of the children that it has waited for */
};

struct tasks {
    struct task *items;
    size_t count;
};

static bool read_task(struct arena *arena, struct task *task, const char *id) {
    const char *line = file_read_value(arena, arena_printf(arena, "/proc/%s/stat", id));
    const char *name_end = line ? strrchr(line, ')') : NULL;
    struct strings fields = strings_split(arena, name_end ? name_end + 1 : "", " ");
    if (fields.count <= FIELD_LAST_TIME) return false;
    *task = (struct task){id, .parent = fields.items[FIELD_PARENT]};
    for (size_t i = FIELD_FIRST_TIME; i <= FIELD_LAST_TIME; i++)
        task->cpu_time += strtod(fields.items[i], NULL) / (double)sysconf(_SC_CLK_TCK);
    return true;
}

static bool descends_from(const struct map *by_id, const struct task *task, const char *ancestor) {
    for (size_t i = 0; task && i < LONGEST_ANCESTRY; i++, task = map_get(by_id, task->parent))
        if (text_equal(task->parent, ancestor)) return true;
    return false;
}

/* Orphans become our children, so none is lost. */
static struct tasks list_descendants(struct arena *arena, pid_t tracer) {
    struct strings names = {0};
    struct map by_id = {0};
    struct tasks own = {0};
    const char *self = arena_printf(arena, "%d", getpid());
    folder_list(arena, &names, "/proc", ERROR_IGNORED);
    struct task *all = arena_alloc(arena, names.count + 1, sizeof *all);
    for (size_t i = 0; i < names.count; i++) {
        long id = strtol(names.items[i], NULL, 10);
        if (id > 0 && id != tracer && read_task(arena, &all[i], names.items[i]))
            map_put(arena, &by_id, all[i].id, &all[i]);
    }
    for (size_t i = 0; i < names.count; i++)
        if (all[i].id && descends_from(&by_id, &all[i], self)) *ARENA_PUSH(arena, own.items, own.count) = all[i];
    return own;
}

static double bytes_after(const char *text, const char *label) {
    const char *at = text ? strstr(text, label) : NULL;
    return at ? 1024 * strtod(at + strlen(label), NULL) : 0;
}

/* Pages that forked processes share count once. So do mapped files, which are mostly the same libraries in all. */
static double memory_in_use(pid_t tracer) {
    SCRATCH_ARENA(arena);
    struct tasks tasks = list_descendants(&arena, tracer);
    double anonymous = 0, files = 0;
    for (size_t i = 0; tasks.count > 1 && i < tasks.count; i++) {
        const char *sums = file_read_value(&arena, arena_printf(&arena, "/proc/%s/smaps_rollup", tasks.items[i].id));
        anonymous += bytes_after(sums, "\nPss_Anon:");
        files = fmax(files, bytes_after(sums, "\nRss:") - bytes_after(sums, "\nAnonymous:"));
    }
    return anonymous + files;
}

struct usage {
    double cpu_time, peak_memory;
};

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

/* Collects the children that have ended. True if the command is one of them. */
static bool collect(struct usage *usage, int *status, pid_t command, const volatile pid_t *tracer) {
    bool has_ended = false;
    struct rusage used;
    int own = 0;
    for (pid_t child; (child = wait4(-1, &own, WNOHANG, &used)) > 0;) {
        if (child == *tracer) continue;
        usage->cpu_time += seconds_of(used.ru_utime) + seconds_of(used.ru_stime);
        usage->peak_memory = fmax(usage->peak_memory, 1024 * (double)used.ru_maxrss);
        if (child == command) has_ended = true, *status = own;
    }
    return has_ended;
}

static bool has_children(void) {
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void report(struct usage usage, const char *path, pid_t tracer) {
    SCRATCH_ARENA(arena);
    struct tasks left = has_children() ? list_descendants(&arena, tracer) : (struct tasks){0};
    for (size_t i = 0; i < left.count; i++) usage.cpu_time += left.items[i].cpu_time;
    json_t *json = json_pack("{sfsf}", "cpu_time", usage.cpu_time, "peak_memory", usage.peak_memory);
    json_write_file(path, json_own(&arena, json), ERROR_IGNORED);
}

/* The system knows the peak of each process, but not that of their sum, which is therefore sampled. A sum counts once
 * two samples have shown it, since between vfork() and exec() a process seems to own all of its parent's memory. */
int meter_follow(pid_t command, const volatile pid_t *tracer, const char *path) {
    struct usage usage = {0};
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    int status = 0;
    for (double last = 0, due = clock_now() + LEAST_PERIOD; !collect(&usage, &status, command, tracer);) {
        double now = clock_now(), nap = fmin(due - now, LEAST_PERIOD);
        if (nap > 0) {
            sigtimedwait(&ended, NULL, &(struct timespec){0, (long)(nap * 1e9)});
            continue;
        }
        clock_t start = clock();
        double sum = memory_in_use(*tracer);
        usage.peak_memory = fmax(usage.peak_memory, fmin(sum, last));
        last = sum;
        due = now + fmax(LEAST_PERIOD, (double)(clock() - start) / CLOCKS_PER_SEC / MOST_SHARE_OF_CPU);
    }
    report(usage, path, *tracer);
    return status;
}
