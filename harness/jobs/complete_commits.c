/* The commits of which a machine has said that nothing is left to measure, so that a history with
 * nothing new need not reach the machine. They are noted in DATA/complete/, which may be deleted. A transport without a
 * key has none. */
#include "harness/jobs/parts.h"

struct complete_commits complete_commits_open(struct arena *arena, const struct transport *transport) {
    const struct job *job = &transport->session->job;
    struct complete_commits complete = {0};
    struct error none;
    if (!transport->key) return complete;
    struct strings words =
        STRINGS(arena, job->project, transport->machine, transport->key, job->strict ? "strict" : "");
    strings_extend(arena, &words, job->filters);
    complete.path = arena_printf(arena, "%s/complete/%s.json", transport->session->host.data, hash_hex(arena, words));
    if (!json_read_file(arena, &complete.commits, complete.path, &none) || !json_is_object(complete.commits))
        complete.commits = json_own(arena, json_object());
    return complete;
}

bool complete_commits_have(const struct complete_commits *complete, const char *commit, size_t stored_cases) {
    return json_get_number(complete->commits, commit) <= (double)stored_cases;
}

bool complete_commits_add(struct complete_commits *complete, const char *commit, size_t stored_cases,
                          struct error *err) {
    if (!complete->path) return true;
    json_object_set_new(complete->commits, commit, json_integer((json_int_t)stored_cases));
    return json_write_file(complete->path, complete->commits, err);
}
