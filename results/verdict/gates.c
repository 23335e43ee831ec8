#include "results/verdict/gates.h"

#include <math.h>

bool ratio_exceeds(double ratio, double limit) {
    return ratio > limit * (1 + 1e-9);
}

void growth_refuse(struct growth *growth, const char *reason) {
    *growth = (struct growth){growth->metric, growth->limit > 0 ? GATE_INCOMPARABLE : GATE_NONE, growth->limit,
                              growth->floor, .reason = reason};
}

void growth_compare(struct growth *growth, double base, double head) {
    double ratio = base == head ? 1 : fmax(head, growth->floor) / fmax(base, growth->floor);
    if (!(base >= 0 && head >= 0 && ratio > 0 && isfinite(ratio))) {
        growth_refuse(growth, "a value is zero or negative");
        return;
    }
    growth->base = base;
    growth->head = head;
    growth->ratio = ratio;
    growth->reason = NULL;
    growth->verdict = growth->limit <= 0                    ? GATE_NONE
                      : ratio_exceeds(ratio, growth->limit) ? GATE_EXCEEDED
                                                            : GATE_WITHIN;
}
