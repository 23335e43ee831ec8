/* Google Benchmark and its kin give one speed several times over: as wall time, as CPU time and as rates. */
#include "results/changes/analysis.h"

#include <math.h>

/* Best first. */
enum speed_kind { WALL_TIME, CPU_TIME, RATE, NO_SPEED };

static enum speed_kind speed_kind_of(const struct line *line, const struct finding *finding) {
    const struct metric_def *metric = &line->project->metrics[finding->metric];
    if (!finding->metric || isnan(finding->ratio)) return NO_SPEED;
    if (text_equal(metric->name, "time")) return WALL_TIME;
    if (text_equal(metric->name, "cpu_time")) return CPU_TIME;
    return metric->higher_is_better && text_ends(metric->unit, "/s") ? RATE : NO_SPEED;
}

static bool tells_better(const struct line *line, const struct finding *a, const struct finding *b) {
    if (a->paired != b->paired) return a->paired;
    if (a->provisional != b->provisional) return b->provisional;
    if (speed_kind_of(line, a) != speed_kind_of(line, b)) return speed_kind_of(line, a) < speed_kind_of(line, b);
    return strcmp(line->project->metrics[a->metric].name, line->project->metrics[b->metric].name) < 0;
}

bool is_echo(const struct line *line, struct findings findings, size_t at) {
    const struct finding *own = &findings.items[at];
    if (speed_kind_of(line, own) == NO_SPEED) return false;
    struct span span = span_of(line, own->since, own->place);
    while (at && text_equal(findings.items[at - 1].case_id, own->case_id)) at--;
    for (; at < findings.count && text_equal(findings.items[at].case_id, own->case_id); at++) {
        const struct finding *other = &findings.items[at];
        if (other->metric == own->metric || other->worse != own->worse || speed_kind_of(line, other) == NO_SPEED)
            continue;
        /* A far larger change is news of its own, such as more threads that burn CPU time. */
        if (tells_better(line, other, own) && fabs(log(own->ratio)) <= 2 * fabs(log(other->ratio)) &&
            spans_match(span_of(line, other->since, other->place), span, false))
            return true;
    }
    return false;
}
