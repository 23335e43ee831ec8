/* Whether a worker could count an event here. */
#pragma once

#include "base/arena.h"

/* *absent is NULL if it could, else the reason. */
bool counter_probe(struct arena *arena, const char **absent, const char *event, struct error *err);
