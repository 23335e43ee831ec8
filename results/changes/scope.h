/* Whether the store has what a query names. A slip must not read as "no changes". */
#pragma once

#include "results/changes/changes.h"
#include "results/history/project.h"

/* ERR_INPUT if no run of these projects has the query's project, machine, branch or commit. */
bool scope_check(const struct project *projects, size_t count, const struct change_query *query, struct error *err);
