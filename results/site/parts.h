/* The content of the site's data files. For data.c. Each json_t is a new reference. */
#pragma once

#include "results/changes/changes.h"
#include "results/history/line.h"
#include "results/site/data.h"

/* A machine's runs: all of them, which the files number in this order, and the lines that have changes. */
struct timeline {
    struct line all, trunk, loose;
};

/* `path` ends in ".js". Those of a timeline's cases share a start, so that one is found without a search of all. */
const char *site_timeline_path(struct arena *arena, const struct project *project, const struct machine *machine);
const char *site_cases_prefix(struct arena *arena, const struct project *project, const struct machine *machine);
const char *site_case_path(struct arena *arena, const char *prefix, const struct tracked_case *tracked);

/* NULL on a failure. */
json_t *timeline_json(const struct timeline *timeline, struct arena *arena);
json_t *changes_json(struct changes changes);
json_t *machines_json(const struct project *project);

/* Parts of the index. `timelines` has one for each of the project's machines. */
json_t *timeline_entry_json(const struct project *project, const struct machine *machine);
json_t *recent_commits_json(const struct timeline *timelines, struct changes changes);
json_t *recent_branches_json(const struct project *project);

/* Appends its changes, without `common`. */
bool list_timeline(const struct timeline *timeline, struct arena *arena, struct changes *changes);
/* The start of a long message, which may be NULL. The case's own file has it whole. */
const char *site_message(struct arena *arena, const char *message);

/* Whether the sink wants any file whose path has this start; and whether it wants this one file. */
bool wants(const struct site_sink *sink, const char *start);
bool wants_file(const struct site_sink *sink, const char *path);
/* Ends a text that starts with "plumblineData({", and gives it to the sink if it was `made`. Frees it either way. */
bool give_text(const struct site_sink *sink, const char *path, struct text *text, bool made, struct error *err);

/* The files of a timeline's cases and suites. `prefix` is that of its cases. */
bool wants_charts(const struct site_sink *sink, struct arena *arena, const char *prefix);
bool give_charts(const struct site_sink *sink, const struct timeline *timeline, const char *prefix);
/* The name and path of each suite. */
json_t *suites_json(struct arena *arena, const struct machine *machine, const char *prefix);
