/* The agent's folder, CPUs and locks. */
#include "base/lock.h"
#include "harness/remote/agent/requests.h"
#include "targets/doctor.h"

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#define OPENING(name) MEMBER(struct agent_opening, name)

const struct json_member agent_opening_members[] = {
    OPENING(machine), OPENING(folder), OPENING(cpus),      OPENING(launcher),    OPENING(home),      OPENING(order),
    OPENING(devices), OPENING(number), OPENING(has_nodes), OPENING(only_builds), OPENING(is_stored), {0},
};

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
    char *path = arena_printf(agent->arena, "%s/.%s-%d.lock", agent->outbox, agent->opening.order, number);
    if (!file_lock(agent->arena, path, "Waiting for an earlier try of this command to end", err)) return false;
    file_remove_later(agent->arena, path);
    return true;
}

/* The nodes of a cluster each work on a copy of the machine's anchors. */
static struct host describe_host(const struct agent *agent) {
    const struct agent_opening *opening = &agent->opening;
    const char *data = path_join(agent->arena, agent->work, "data");
    struct destination destination = {outbox_prefix(agent), .anchors = opening->has_nodes ? data : agent->folder,
                                      .shared_anchors = opening->has_nodes ? agent->folder : NULL};
    return (struct host){
        opening->machine, data, destination, opening->launcher, opening->has_nodes ? agent->node : NULL,
        opening->devices};
}

bool agent_open(struct agent *agent, struct agent_request *request, struct error *err) {
    struct arena *arena = agent->arena;
    struct agent_opening *opening = &agent->opening;
    members_read(arena, agent_opening_members, opening,
                 json_own(arena, json_incref(json_object_get(request->body, "opening"))));
    if (!opening->machine || !opening->home || !opening->order)
        return fail(err, ERR_SYSTEM, "the agent cannot read a request");
    const char *folder = path_join(arena, find_folder(arena, opening->folder), opening->machine);
    if (!folder_make(arena_printf(arena, "%s/outbox/%s", folder, opening->home), err)) return false;
    if (!(agent->folder = path_resolve(arena, folder))) return fail_errno(err, "cannot resolve %s", folder);
    agent->outbox = arena_printf(arena, "%s/outbox/%s", agent->folder, opening->home);
    /* A repository around our folder, such as one of dotfiles, is not the one under test. */
    setenv("GIT_CEILING_DIRECTORIES", agent->folder, 1);
    int number = (int)opening->number;
    if (!await_earlier_try(agent, number, err) || !take_work_folder(agent, number, err) || !recover(agent, err))
        return false;
    agent->host = describe_host(agent);
    json_set_text(request->answer, "work", agent->work);
    return journals_recover(agent->host.data, NULL, err) && outbox_empty(agent, err) &&
           (opening->only_builds || ((!opening->cpus || topology_keep_to(arena, opening->cpus, err)) &&
                                     machine_lock_take(&agent->lock, session_announce_wait, &agent->events, err)));
}

bool agent_examine(struct agent *agent, struct agent_request *request, struct error *err) {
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
