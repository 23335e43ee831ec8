#include "results/changes/finding.h"

/* Places by which a detected step may shift as more points come. */
enum { SLACK = 2 };

struct span span_of(const struct line *line, const char *since, const char *place) {
    struct span span = {line_position(line, since), line_position(line, place)};
    if (span.from >= span.to) span.from = span.to ? span.to - 1 : 0;
    return span;
}

bool spans_match(struct span a, struct span b, bool paired) {
    size_t slack = paired ? 0 : SLACK;
    if (a.to == NOWHERE || b.to == NOWHERE) return false;
    return a.to == b.to || (a.from < b.to + slack && b.from < a.to + slack);
}
