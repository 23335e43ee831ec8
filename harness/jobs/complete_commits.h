/* The commits of which a machine has said that nothing is left to measure, so that a history with nothing new need not
 * reach the machine. They are noted in DATA/complete/, which may be deleted. A transport without a key has none. */
#pragma once

#include "harness/jobs/transport.h"

struct complete_commits {
    const char *path; /* NULL where nothing is noted */
    json_t *commits;  /* id -> the number of its cases that the store then had */
};

struct complete_commits complete_commits_open(struct arena *arena, const struct transport *transport);
/* False too if the store has lost some of the commit's cases. */
bool complete_commits_have(const struct complete_commits *complete, const char *commit, size_t stored_cases);
bool complete_commits_add(struct complete_commits *complete, const char *commit, size_t stored_cases,
                          struct error *err);
