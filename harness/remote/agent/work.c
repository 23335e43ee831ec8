/* The requests that build and measure. */
#include "harness/anchors/kept_builds.h"
#include "harness/jobs/anchored.h"
#include "harness/jobs/bisect.h"
#include "harness/jobs/compare.h"
#include "harness/jobs/history.h"
#include "harness/jobs/seeds.h"
#include "harness/remote/agent/requests.h"

static bool read_options(struct arena *arena, struct run_options *options, const struct exchange *request,
                         struct error *err) {
    json_t *filters = NULL;
    int same_code = 0, strict = 0;
    if (!request_read(request, err, "{so sF sF s?s ss ss ss ss ss s?s sb sb}", "filters", &filters, "time",
                      &options->time, "unpaired_time", &options->unpaired_time, "repo", &options->repo, "machine",
                      &options->machine, "project", &options->project, "cache_size", &options->cache_size, "threshold",
                      &options->threshold, "engine", &options->engine, "branch", &options->branch, "measure_same_code",
                      &same_code, "strict", &strict))
        return false;
    options->filters = json_read_strings(arena, filters);
    options->measure_same_code = same_code;
    options->strict = options->report.strict = strict;
    options->report.unstored = true;
    return true;
}

static struct strings list_in(struct arena *arena, const json_t *object, const char *key) {
    return json_read_strings(arena, json_object_get(object, key));
}

static bool place_anchors(struct agent *agent, const char *data, bool has_nodes, struct error *err) {
    agent->errand.anchors = has_nodes ? data : agent->folder;
    agent->errand.shared_anchors = has_nodes ? agent->folder : NULL;
    return !has_nodes || !agent->is_stored || agent->errand.only_builds || marks_copy(agent->folder, data, err);
}

bool agent_begin(struct agent *agent, struct exchange *request, struct error *err) {
    struct arena *arena = agent->arena;
    struct errand *errand = &agent->errand;
    const json_t *body = json_own(arena, json_incref(request->body));
    struct run_options options = {.data = path_join(arena, agent->work, "data"), .errand = errand};
    bool has_nodes = json_is_true(json_object_get(body, "has_nodes"));
    errand->launcher = json_get_text(body, "launcher");
    errand->node = has_nodes ? agent->node : NULL;
    errand->devices = list_in(arena, body, "devices");
    errand->dirty = json_is_true(json_object_get(body, "dirty"));
    errand->branch = json_get_text(body, "checked_out");
    errand->deliver = outbox_deliver;
    errand->context = agent;
    agent->session = arena_alloc(arena, 1, sizeof *agent->session);
    bool ok = read_options(arena, &options, request, err) && place_anchors(agent, options.data, has_nodes, err);
    machine_lock_release(&agent->lock);
    return ok && session_open(agent->session, arena, &options, list_in(arena, body, "suites"), err);
}

/* A case that does not build is for the measuring job to report. */
static bool build_all(struct session *session, struct revision *revision, struct error *err) {
    progress_plan(&session->progress, "ahead", revision->task_count, 0, 0);
    for (const struct task *task = revision->tasks; task < revision->tasks + revision->task_count; task++) {
        struct arena scratch = {0};
        struct subject subject;
        progress_begin_case(&session->progress, task->bench->id);
        bool ok = subject_build(&scratch, &subject, &session->lab, task->origin, task->bench, err);
        progress_end_case(&session->progress);
        arena_free(&scratch);
        if (!ok && !error_ends_one_case(err)) return false;
    }
    return true;
}

bool agent_build(struct agent *agent, struct exchange *request, struct error *err) {
    struct session *session = agent->session;
    struct revision revision;
    if (!session_take_turn(session, err)) return false;
    bool ok = revision_open(&revision, request->arena, session, session->suites, json_get_text(request->body, "commit"),
                            err) &&
              build_all(session, &revision, err);
    session_end_turn(session);
    return ok;
}

static void leave_out_measured(struct agent *agent, const struct exchange *request) {
    struct strings ids = list_in(request->arena, request->body, "known");
    for (size_t i = 0; i < ids.count; i++) map_put(agent->arena, &agent->errand.measured, ids.items[i], agent);
}

bool agent_measure(struct agent *agent, struct exchange *request, struct error *err) {
    leave_out_measured(agent, request);
    return anchored_run_working_tree(agent->session, err);
}

bool agent_compare(struct agent *agent, struct exchange *request, struct error *err) {
    const json_t *body = request->body;
    struct compared base = {list_in(request->arena, body, "base_suites"), .revision = json_get_text(body, "base")};
    struct compared head = {agent->session->suites, .revision = json_get_text(body, "head")};
    leave_out_measured(agent, request);
    return compare_run(agent->session, base, head, err);
}

bool agent_bisect(struct agent *agent, struct exchange *request, struct error *err) {
    const char *range = "";
    return request_read(request, err, "{ss}", "range", &range) && bisect_run(agent->session, range, err);
}

bool agent_visit(struct agent *agent, struct exchange *request, struct error *err) {
    struct history_visit visit = {.known = list_in(request->arena, request->body, "known")};
    struct run run;
    int index = 0, count = 0, later = 0, seeding = SEED_NOTHING;
    if (!request_read(request, err, "{ss s?s si si si si}", "commit", &visit.commit, "branch", &visit.branch, "index",
                      &index, "count", &count, "later", &later, "seeding", &seeding))
        return false;
    visit.index = (size_t)index;
    visit.count = (size_t)count;
    visit.later = (size_t)later;
    if (!seeds_plant(agent->session, visit.commit, visit.known, (enum seeding)seeding, err) ||
        !history_visit(request->arena, agent->session, &visit, &run, err))
        return false;
    json_object_update_new(request->answer, json_pack("{sb sb sb so}", "has_cases", visit.has_cases, "measured",
                                                      visit.measured, "complete", visit.complete, "changes",
                                                      json_strings(history_changes(request->arena, &run))));
    return true;
}
