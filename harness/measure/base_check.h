/* check = "base": the outputs of an earlier build are the expected ones. All of this precedes the timing. */
#pragma once

#include "harness/measure/measure.h"

/* Calls the other build once. It must have the case's workload. `commit` is its own, or NULL. If it fails, the case
 * stays unchecked, with the reason: only an error that ends the run is returned. */
bool base_check_learn(struct measurement *measurement, const struct other_side *other, const char *commit,
                      struct error *err);
/* If the suite has accepted new outputs since a build whose `accept` was `earlier`, this leaves the case unchecked,
 * with that reason, and returns true. */
bool base_check_is_accepted(struct measurement *measurement, const char *earlier);
