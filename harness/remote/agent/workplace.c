/* The agent's folder, CPUs and locks. */
#include "base/lock.h"
#include "harness/remote/agent/requests.h"
#include "targets/doctor.h"

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_JOBS_AT_ONCE = 2048 };

static const char *find_folder(struct arena *arena, const char *named) {
    const char *home = getenv("HOME");
    if (!named) return path_join(arena, path_of_user(arena, "XDG_STATE_HOME", ".local/state"), "plumbline");
    return path_join(arena, home ? home : "/", text_starts(named, "~/") ? named + strlen("~/") : named);
}

/* Jobs that were given the same number before find their builds there. */
static bool take_work_folder(struct agent *agent, int number, struct error *err) {
    bool is_busy = true;
    for (int i = number; is_busy && i < number + MOST_JOBS_AT_ONCE; i++) {
        agent->work = arena_printf(agent->arena, "%s/work-%d", agent->folder, i);
        if (!folder_make(agent->work, err)) return false;
        if (file_try_lock(agent->arena, &is_busy, path_join(agent->arena, agent->work, "lock"), err))
            return chdir(agent->work) == 0 || fail_errno(err, "cannot enter %s", agent->work);
    }
    return false;
}

static int remove_git_lock(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)walk;
    if (type == FTW_F && strstr(path, "/.git/") && text_ends(path, ".lock")) unlink(path);
    return 0;
}

/* The file "busy" stays behind when an agent or its machine dies, and so may git's locks. */
static bool recover(struct agent *agent, struct error *err) {
    char *path = path_join(agent->arena, agent->work, "busy");
    if (file_exists(path)) nftw(".", remove_git_lock, 16, FTW_PHYS);
    return file_write_durably(file_remove_later(agent->arena, path), "", 0, err);
}

/* An earlier try of the same job may not yet have noticed that its link is cut. What it has finished is not lost. */
static bool await_earlier_try(struct agent *agent, int number, struct error *err) {
    char *path = arena_printf(agent->arena, "%s/.%s-%d.lock", agent->outbox, agent->order, number);
    if (!file_lock(agent->arena, path, "Waiting for an earlier try of this command to end", err)) return false;
    file_remove_later(agent->arena, path);
    return true;
}

static void announce_wait(void *context, long holder) {
    (void)context;
    fprintf(stderr, "Waiting for another run on this machine (process %ld) to finish\n", holder);
}

bool agent_open(struct agent *agent, struct exchange *request, struct error *err) {
    struct arena *arena = agent->arena;
    const char *machine = "", *named = NULL, *cpus = NULL, *home = "";
    int number = 0, only_builds = 0, is_stored = 0;
    json_own(arena, json_incref(request->body));
    if (!request_read(request, err, "{ss s?s s?s ss ss si sb sb}", "machine", &machine, "folder", &named, "cpus", &cpus,
                      "home", &home, "order", &agent->order, "number", &number, "only_builds", &only_builds, "stored",
                      &is_stored))
        return false;
    const char *folder = path_join(arena, find_folder(arena, named), machine);
    agent->errand.only_builds = only_builds;
    agent->is_stored = is_stored;
    if (!folder_make(arena_printf(arena, "%s/outbox/%s", folder, home), err)) return false;
    if (!(agent->folder = path_resolve(arena, folder))) return fail_errno(err, "cannot resolve %s", folder);
    agent->outbox = arena_printf(arena, "%s/outbox/%s", agent->folder, home);
    /* A repository around our folder, such as one of dotfiles, is not the one under test. */
    setenv("GIT_CEILING_DIRECTORIES", agent->folder, 1);
    if (!await_earlier_try(agent, number, err) || !outbox_empty(agent, err) || !take_work_folder(agent, number, err) ||
        !recover(agent, err))
        return false;
    json_set_text(request->answer, "work", agent->work);
    return only_builds ||
           ((!cpus || topology_keep_to(arena, cpus, err)) && machine_lock_take(&agent->lock, announce_wait, NULL, err));
}

bool agent_examine(struct agent *agent, struct exchange *request, struct error *err) {
    struct arena *arena = request->arena;
    struct topology topology;
    const char *cpus = json_get_text(request->body, "cpus"),
               *folder = find_folder(arena, json_get_text(request->body, "folder"));
    (void)agent;
    if ((cpus && !topology_keep_to(arena, cpus, err)) || !topology_load(arena, &topology, err) ||
        !folder_make(folder, err))
        return false;
    if (access(folder, W_OK) != 0) return fail_errno(err, "cannot write in %s", folder);
    struct environment environment = environment_read(arena, &topology, "");
    json_object_set_new(request->answer, "doctor", findings_json(doctor_examine(arena, &environment)));
    return true;
}
