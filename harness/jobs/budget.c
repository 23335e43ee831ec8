#include "harness/jobs/budget.h"

#include <math.h>

/* The rest is for the second pass, and for slow cases whose least evidence takes more than their share. */
static const double FIRST_PASS_SHARE = 0.5;
static const double UNPAIRED_SHARE = 0.25;
/* A possible slowdown is decided before other verdicts, unless it takes this many times as long. */
static const double SUSPECT_WORTH = 4, INFORMING_WORTH = 0.25;
/* Fewer further pairs would hardly narrow an interval. */
enum { LEAST_FURTHER_PAIRS = 8 };
enum { TURNS_IN_ROUND = 3, LONGEST_ROTATION = 100 };

double budget_first_pass(struct run_budget budget, size_t cases, double usual) {
    if (budget.time > 0 && budget.time * (double)cases <= budget.seconds - budget.used) return budget.time;
    return fmin(usual, fmax(0, FIRST_PASS_SHARE * budget.seconds - budget.used) / (double)cases);
}

double budget_unpaired(double allowed, double usual) {
    return fmin(UNPAIRED_SHARE * allowed, usual);
}

bool budget_has_turn(size_t place, size_t cases, uint64_t round) {
    size_t period = (cases + TURNS_IN_ROUND - 1) / TURNS_IN_ROUND;
    if (period > LONGEST_ROTATION) period = LONGEST_ROTATION;
    return period <= 1 || place % period == round % period;
}

bool budget_is_suspect(const struct comparison *comparison) {
    return comparison->ratio > 1 + comparison->threshold;
}

struct claim budget_claim(const struct comparison *comparison, double set_up, bool can_fail_run) {
    double least = set_up + LEAST_FURTHER_PAIRS * comparison->seconds / (double)comparison->pairs;
    double wanted =
        comparison->seconds_needed > 0 ? set_up + comparison->seconds_needed - comparison->seconds : INFINITY;
    double worth = budget_is_suspect(comparison) ? SUSPECT_WORTH : 1;
    return (struct claim){fmax(wanted, least), least, INFINITY, can_fail_run ? worth : INFORMING_WORTH};
}

static bool can_decide(const struct claim *claim, double left) {
    return claim->wanted <= fmin(left, claim->most);
}

static bool comes_before(const struct claim *a, const struct claim *b, double left) {
    if (can_decide(a, left) != can_decide(b, left)) return can_decide(a, left);
    return a->wanted / a->worth < b->wanted / b->worth;
}

/* A comparison can be resumed only once, and `wanted` is rough. So each claim also gets an equal part of what the
 * claims that could be decided leave over. What it does not use goes to the next. */
size_t budget_choose(double *seconds, const struct claim *claims, size_t count, double left) {
    size_t best = count, served = 0;
    double spare = left;
    for (size_t i = 0; i < count; i++) {
        if (claims[i].least > fmin(left, claims[i].most)) continue;
        served++;
        if (can_decide(&claims[i], left)) spare -= claims[i].wanted;
        if (best == count || comes_before(&claims[i], &claims[best], left)) best = i;
    }
    if (best == count) return count;
    const struct claim *claim = &claims[best];
    double fair = (can_decide(claim, left) ? claim->wanted : 0) + fmax(0, spare) / (double)served;
    *seconds = fmin(fmax(fair, claim->least), claim->most);
    return best;
}
