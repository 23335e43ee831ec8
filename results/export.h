/* The store as JSON Lines. */
#pragma once

#include "results/store.h"

/* Writes one object a line, each with a "type". A run is its run file; runs come oldest first. Tokens stay behind. */
bool store_export(struct store *store, FILE *stream, struct error *err);
