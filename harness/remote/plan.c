/* From a command to what the machines are asked. Revisions are resolved here, once, so that all measure the same. */
#include "base/git.h"
#include "harness/jobs/seeds.h"
#include "harness/remote/parts.h"
#include "results/runfile/describe.h"
#include "targets/environment.h"

static json_t *own(const struct dispatch *dispatch, json_t *value) {
    return json_own(dispatch->session->arena, value);
}

static bool add_revision(struct dispatch *dispatch, struct consignment *head, const char *key, const char *revision,
                         struct error *err) {
    struct session *session = dispatch->session;
    const char *id = "";
    if (revision && !git_resolve(session->arena, &id, session->root, revision, err)) return false;
    strings_push(session->arena, &dispatch->builds, id);
    head->with_working_tree |= !revision;
    if (!revision) return true;
    json_set_text(dispatch->request, key, id);
    strings_push(session->arena, &head->tips, id);
    strings_push(session->arena, &head->built, id);
    return true;
}

static bool plan_revisions(struct dispatch *dispatch, struct consignment *head, struct error *err) {
    struct compared base = dispatch->order.base;
    const char *revision = dispatch->order.head.revision;
    if (!compare_settle_base(dispatch->session, &base, revision ? revision : "HEAD", err) ||
        !add_revision(dispatch, head, "base", base.revision, err) ||
        !add_revision(dispatch, head, "head", revision, err) || !cargo_add(&dispatch->cargo, head, err))
        return false;
    json_object_set_new(dispatch->request, "base_suites", json_strings(head->suites_there));
    return true;
}

/* The two may lie in two clones, each of which is its own {repo}. */
static bool plan_two_suites(struct dispatch *dispatch, struct consignment *head, struct error *err) {
    struct session *session = dispatch->session;
    struct arena *arena = session->arena;
    struct consignment base = {session->root, dispatch->order.base.suites, .with_working_tree = true};
    if (!session->options.repo &&
        !git_find_root(arena, &base.root, path_parent(arena, suite_file(arena, base.suites.items[0])), err))
        return false;
    bool is_one_tree = base.root && head->root && text_equal(base.root, head->root);
    if (is_one_tree) head->suites = STRINGS(arena, head->suites.items[0], base.suites.items[0]);
    if (!add_revision(dispatch, head, "head", NULL, err) || !cargo_add(&dispatch->cargo, head, err) ||
        (!is_one_tree && !cargo_add(&dispatch->cargo, &base, err)))
        return false;
    const char *there = is_one_tree ? head->suites_there.items[1] : base.suites_there.items[0];
    json_object_set_new(dispatch->request, "base_suites", json_strings(STRINGS(arena, there)));
    head->suites_there = STRINGS(arena, head->suites_there.items[0]);
    return true;
}

static bool plan_range(struct dispatch *dispatch, struct consignment *head, struct error *err) {
    struct arena *arena = dispatch->session->arena;
    struct history *history = &dispatch->history;
    if (!history_open(arena, history, dispatch->session, dispatch->order.range, err)) return false;
    head->tips = STRINGS(arena, history->from, history->to);
    head->built = git_ancestors(arena, head->root, history->from, SEED_REACH);
    strings_push(arena, &head->built, history->from);
    strings_extend(arena, &head->built, history->commits);
    json_set_text(dispatch->request, "range", arena_printf(arena, "%s..%s", history->from, history->to));
    return cargo_add(&dispatch->cargo, head, err);
}

static bool plan_request(struct dispatch *dispatch, struct consignment *head, struct error *err) {
    static const char *const types[] = {[ORDER_MEASURE] = "measure",
                                        [ORDER_COMPARE] = "compare",
                                        [ORDER_HISTORY] = "history",
                                        [ORDER_BISECT] = "bisect"};
    dispatch->request = own(dispatch, json_pack("{ss}", "type", types[dispatch->order.kind]));
    if (dispatch->order.range) return plan_range(dispatch, head, err);
    if (dispatch->order.kind == ORDER_MEASURE)
        return add_revision(dispatch, head, "head", NULL, err) && cargo_add(&dispatch->cargo, head, err);
    return dispatch->order.base.revision ? plan_revisions(dispatch, head, err) : plan_two_suites(dispatch, head, err);
}

bool dispatch_plan(struct dispatch *dispatch, struct error *err) {
    struct session *session = dispatch->session;
    struct arena *arena = session->arena;
    const struct run_options *options = &session->options;
    struct consignment head = {session->root, .suites = session->suites};
    struct digest home = hash_strings(STRINGS(arena, environment_host_name(arena), options->data));
    dispatch->home = arena_strndup(arena, home.hex, 16);
    dispatch->cargo = cargo_open(session);
    if (!plan_request(dispatch, &head, err)) return false;
    dispatch->cargo_digest = cargo_digest(&dispatch->cargo);
    /* Without --repo, the two suites of a comparison must each find their own. */
    bool names_repo = options->repo || dispatch->order.kind != ORDER_COMPARE || dispatch->order.base.revision;
    json_t *begin = json_pack(
        "{ss so sf sf ss* ss ss ss ss ss* sb sb so sb ss*}", "type", "begin", "filters", json_strings(options->filters),
        "time", options->time, "unpaired_time", options->unpaired_time, "repo", names_repo ? head.folder_there : NULL,
        "project", options->project, "cache_size", options->cache_size, "threshold", options->threshold, "engine",
        options->engine, "branch", options->branch, "measure_same_code", options->measure_same_code, "strict",
        options->strict, "suites", json_strings(head.suites_there), "dirty", head.dirty, "checked_out",
        head.root && head.with_working_tree ? describe_branch(arena, head.root) : NULL);
    if (!begin) return fail(err, ERR_INPUT, "an option that must travel is not UTF-8");
    dispatch->begin = own(dispatch, begin);
    return true;
}
