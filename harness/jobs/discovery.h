/* Finding the cases that only a build can name, such as the functions in a package. */
#pragma once

#include "harness/jobs/session.h"

/* True if the case is undiscovered, and the filters could choose one that it stands for. */
bool discovery_is_wanted(struct strings filters, const struct bench_case *bench);
/* Replaces each such case by those that it stands for. One whose build fails stays, with its `problem`. */
bool discovery_expand(struct arena *arena, struct session *session, struct suite *suite, const struct origin *origin,
                      struct error *err);
