/* Which variants of a group meet in the next trial, and when each drops out. It reads no clock and starts no process.
 *
 * The variants that run together are a heat. Each two of them gather evidence, as the sides of a comparison do. A
 * variant leaves the heat once it has no verdict to wait for there, and the next heat is formed when all have left. */
#pragma once

#include "harness/measure/evidence.h"
#include "harness/measure/places.h"

enum { MOST_VARIANTS = 500 };

struct ranking_rules {
    double threshold; /* as a fraction */
    double seconds;   /* for each two variants, counting their own share of the trials */
    size_t width;     /* the most variants in a heat: from 2 to MOST_SIDES */
};

struct heat {
    size_t variants[MOST_SIDES]; /* in the order of the trial's sides */
    size_t count;
};

struct ranking *ranking_new(struct arena *arena, size_t count, struct ranking_rules rules);
/* Two variants that are the same by identity need no evidence. `other` is the earlier one. */
void ranking_set_same_code(struct ranking *ranking, size_t one, size_t other);
/* For a variant that failed. The others are ranked without it. */
void ranking_remove(struct ranking *ranking, size_t variant);
/* Forms the next heat, or returns false if the ranking is complete. With no seconds left, the heats take only the
 * fewest trials that compare each variant with its neighbours and with the best. */
bool ranking_next_heat(struct ranking *ranking, double seconds_left);
/* It loses variants, down to none, in ranking_add() and ranking_remove(). */
const struct heat *ranking_heat(const struct ranking *ranking);
/* As evidence_plan() and evidence_add(), for a trial of the heat. A failure is that of the trial's side `current`. */
void ranking_plan(struct ranking *ranking, struct trial *trial);
bool ranking_add(struct ranking *ranking, struct trial *trial, struct error *err);
/* The seconds of a finished trial that count for any two of its sides. */
double ranking_pair_share(const struct trial *trial);
/* Ready for places_assign() once the ranking is complete. */
const struct place_table *ranking_places(const struct ranking *ranking);
