/* Where a finding (results/store/analyses.h) lies on a line. */
#pragma once

#include "results/changes/changes.h"
#include "results/history/line.h"

/* A range of commits as positions: after `from`, up to and including `to`. */
struct span {
    size_t from, to;
};

/* `to` is NOWHERE if the place is not on the line. */
struct span span_of(const struct line *line, const char *since, const char *place);
/* Whether more evidence could have moved a change from one span to the other. A pair's range can only narrow. */
bool spans_match(struct span a, struct span b, bool paired);
