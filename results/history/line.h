/* A line is a selection of one machine's runs, in the order in which their results are compared. It lives in the
 * project's arena. Lines by commit leave out dirty runs. */
#pragma once

#include "results/history/project.h"

/* One position on a line: a commit with its clean runs, or a single run on a line that is not by commit. */
struct place {
    const char *id; /* of the commit, else of the run */
    int64_t tag;    /* of the id */
    const struct commit *commit;
    size_t first_run, run_count;
};

struct line {
    struct project *project;
    struct machine *machine;
    struct place *places;
    size_t count;
    size_t fork; /* the first place that is off the trunk, or `count` */
    const struct run_row **runs;
    int64_t *keys; /* of those runs */
    size_t run_count;
    struct map by_id; /* places */
    uint32_t *by_key; /* a run's key -> 1 + its index in `runs`, or 0 */
    size_t key_count;
};

/* Along the whole trunk. */
struct line line_of_trunk(struct project *project, struct machine *machine);
/* Along the trunk up to the merge base of `tip`, and then along the commits since. Empty if `tip` is NULL. */
struct line line_to(struct project *project, struct machine *machine, const struct commit *tip);
/* The runs that have no commit, by start. */
struct line line_of_loose_runs(struct project *project, struct machine *machine);
/* Every run, dirty ones too, by start and each at a place of its own. */
struct line line_of_all_runs(struct project *project, struct machine *machine);
/* NOWHERE if no place has that id, or it is NULL. */
size_t line_position(const struct line *line, const char *id);

/* A range of positions. It includes `from` and not `to`, except where it comes from span_of(). */
struct span {
    size_t from, to;
};

/* The commits of a change: after `from`, up to and including `to`, which is NOWHERE for a place off the line. */
struct span span_of(const struct line *line, const char *since, const char *place);
/* Whether more evidence could have moved a change from one span to the other. A pair's range can only narrow. */
bool spans_match(struct span a, struct span b, bool paired);

/* Gives the case's result in each run of the places [from, to), or NULL for a run without it. Item 0 is for
 * line->runs[line->places[from].first_run]. */
const struct packed_result **line_load_results(const struct line *line, struct arena *arena,
                                               const struct tracked_case *tracked, size_t from, size_t to);
/* The same for one run, which need be on no line. */
const struct packed_result *run_load_result(struct project *project, struct arena *arena, const struct run_row *run,
                                            const struct tracked_case *tracked);
