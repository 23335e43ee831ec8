/* The content of the site's data files. For data.c. Each json_t is a new reference. */
#pragma once

#include "results/changes/changes.h"
#include "results/line.h"

/* A machine's runs: all of them, which the files number in this order, and the lines that have changes. */
struct timeline {
    struct line all, trunk, loose;
};

/* `path` ends in ".js". Those of a timeline's cases share a start, so that one is found without a search of all. */
const char *site_project_path(struct arena *arena, const struct project *project);
const char *site_timeline_path(struct arena *arena, const struct project *project, const struct machine *machine);
const char *site_cases_prefix(struct arena *arena, const struct project *project, const struct machine *machine);
const char *site_case_path(struct arena *arena, const char *prefix, const struct tracked_case *tracked);

/* NULL on a failure. */
json_t *timeline_json(const struct timeline *timeline, struct arena *arena);
bool case_text(const struct timeline *timeline, struct arena *arena, struct text *text,
               const struct tracked_case *tracked);
json_t *changes_json(struct changes changes);
/* The project's part of the index. `room` is the bytes that its open groups may take. */
json_t *overview_json(const struct project *project, struct arena *arena, struct changes changes, size_t room);
