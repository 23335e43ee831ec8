/* What the analysis of one case finds, and how it is kept. Changes are made of findings as they are read. */
#pragma once

#include "results/changes/changes.h"
#include "results/history/line.h"

/* A case is ok after it was not. It ends a failure, and is no change itself. */
#define FINDING_WELL CHANGE_KIND_COUNT

struct finding {
    int64_t key; /* in the store, or 0 */
    const char *case_id;
    uint32_t metric; /* 0 for the status */
    enum change_kind kind;
    const char *block;  /* the place at which its block starts; NULL for the first. See analysis.h */
    const char *border; /* where it lies so near the start of a block that two may find it, that start */
    int64_t from_border;
    const char *since, *place, *run; /* ids; `since` may be of an unmeasured commit, or NULL */
    double before, after, ratio, low, high;
    bool worse, paired, provisional;
    bool excused; /* something besides the commit changed too */
    enum case_status status;
    int64_t note, diff; /* tags: of a failure's message or a waiver, and of the code's diff */
    const char *causes; /* JSON */
    bool fresh;         /* store_take_new_changes() has yet to give it */
};

struct findings {
    struct finding *items;
    size_t count;
};

/* Appends those of an analysis, or of one case in it. */
bool findings_load(struct project *project, struct arena *arena, struct findings *findings, int64_t analysis,
                   const char *case_id);
/* Only those of the cases that have one at certain places: those that start with `start`, or if that is NULL, those
 * that have a fresh finding. */
bool findings_load_near(struct project *project, struct arena *arena, struct findings *findings, int64_t analysis,
                        const char *start);
bool finding_save(struct project *project, const struct finding *finding, int64_t analysis);

/* A range of commits as positions: after `from`, up to and including `to`. */
struct span {
    size_t from, to;
};

/* `to` is NOWHERE if the place is not on the line. */
struct span span_of(const struct line *line, const char *since, const char *place);
/* Whether more evidence could have moved a change from one span to the other. A pair's range can only narrow. */
bool spans_match(struct span a, struct span b, bool paired);
