#include "harness/jobs/session.h"

#include "base/git.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "harness/engines/engines.h"
#include "results/runfile/describe.h"
#include "results/runfile/read.h"
#include "targets/environment.h"
#include "targets/hardware.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

bool filters_match(struct strings filters, const char *id) {
    for (size_t i = 0; i < filters.count; i++) {
        char *under = NULL;
        if (asprintf(&under, "%s/*", filters.items[i]) < 0) checked(NULL);
        bool matches =
            text_equal(filters.items[i], id) || fnmatch(filters.items[i], id, 0) == 0 || fnmatch(under, id, 0) == 0;
        free(under);
        if (matches) return true;
    }
    return !filters.count;
}

/* The nearest folder at or above the path that exists: a suite may be in past commits only. */
static const char *existing_folder(struct arena *arena, const char *path) {
    while (!file_is_folder(path) && !text_equal(path, path_parent(arena, path))) path = path_parent(arena, path);
    return path;
}

static bool find_repository(struct session *session, struct error *err) {
    const char *named = session->options.repo ? session->options.repo : session->options.prepared;
    if (named && !file_is_folder(named)) return fail(err, ERR_INPUT, "there is no folder %s", named);
    if (named && !git_find_root(session->arena, &session->root, named, err)) return false;
    if (session->options.repo && !session->root)
        return fail(err, ERR_INPUT, "--repo: %s is not in a git repository", named);
    for (size_t i = 0; !named && i < session->suites.count; i++) {
        const char *root = NULL;
        if (!git_find_root(session->arena, &root, existing_folder(session->arena, session->suites.items[i]), err))
            return false;
        if (root && session->root && !text_equal(root, session->root)) {
            error_set(err, ERR_INPUT, "the suites lie in two repositories, %s and %s", session->root, root);
            return fail_hint(err, "name the one under test with --repo");
        }
        if (root) session->root = root;
    }
    return true;
}

static bool parse_options(struct session *session, struct error *err) {
    const struct run_options *options = &session->options;
    if (!threshold_parse(&session->threshold, options->threshold, err)) return fail_context(err, "--threshold");
    return engines_install(session->arena, &session->lab, options->engine, err) &&
           size_parse(&session->cache_limit, options->cache_size, "--cache-size", err);
}

double session_threshold(const struct session *session, const struct bench_case *bench) {
    return bench->threshold > 0 ? bench->threshold : session->threshold;
}

static void open_lab(struct session *session) {
    struct environment machine = environment_read(session->arena, &session->lab.topology, "");
    const char *cpu =
        arena_printf(session->arena, "%s %s %s", machine.architecture, machine.cpu_model ? machine.cpu_model : "",
                     machine.cpu_features ? machine.cpu_features : "");
    struct digest digest = hash_bytes(cpu, strlen(cpu));
    session->lab.cache = cache_open(session->arena, session->options.data, arena_strdup(session->arena, digest.hex));
    session->lab.offers = hardware_offers(session->arena, "");
    const struct errand *errand = session->options.errand;
    if (errand) strings_extend(session->arena, &session->lab.offers, errand->devices);
    session->anchors = errand ? errand->anchors : session->options.data;
}

bool session_open(struct session *session, struct arena *arena, const struct run_options *options,
                  struct strings suites, struct error *err) {
    *session = (struct session){.arena = arena, .options = *options, .suites = suites};
    struct run_options *own = &session->options;
    if (!parse_options(session, err) || !find_repository(session, err) ||
        !topology_load(arena, &session->lab.topology, err) || !folder_make_data(arena, &own->data, own->data, err))
        return false;
    if (!own->machine) own->machine = environment_host_name(arena);
    if (!own->project) own->project = describe_project(arena, session->root);
    if (own->prepared) own->prepared = path_resolve(arena, own->prepared);
    own->report.data = own->data;
    own->report.token = getenv("BENCH_TOKEN");
    open_lab(session);
    interrupt_install();
    progress_open(&session->progress);
    return run_check_name(own->project, "the project's name", err) &&
           run_check_name(own->machine, "the machine's name", err) && reporters_check(&own->report, err);
}

bool suites_check(struct strings suites, struct error *err) {
    struct arena arena = {0};
    struct suite *suite = NULL;
    struct topology topology;
    bool ok = topology_load(&arena, &topology, err);
    for (size_t i = 0; ok && i < suites.count; i++)
        ok = suite_load(&arena, &suite, suites.items[i], NULL, topology_core_count(&topology), err);
    arena_free(&arena);
    return ok;
}

bool session_needs_repository(const struct session *session, struct error *err) {
    if (session->root) return true;
    error_set(err, ERR_INPUT, "%s is not in a git repository", session->suites.items[0]);
    return fail_hint(err, "name the repository under test with --repo");
}

static void announce_wait(void *session, long holder) {
    struct progress *progress = &((struct session *)session)->progress;
    progress_say(progress, "Waiting for another run on this machine (process %ld) to finish", holder);
}

bool session_take_turn(struct session *session, struct error *err) {
    cache_forget(&session->lab.cache);
    session->lock.fd = -1;
    return (session->options.errand && session->options.errand->only_builds) ||
           machine_lock_take(&session->lock, announce_wait, session, err);
}

void session_end_turn(struct session *session) {
    struct error err;
    if (!cache_trim(&session->lab.cache, session->cache_limit, &err))
        progress_say(&session->progress, "warning: the build cache was not trimmed: %s", err.cause);
    machine_lock_release(&session->lock);
}
