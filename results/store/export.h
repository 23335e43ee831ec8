/* The store as JSON Lines. */
#pragma once

#include "results/store/records.h"

/* Writes one object a line, each with a "type". A run is its run file; runs come oldest first, and then the records
 * (results/store/records.h). Tokens are not exported. */
bool store_export(struct store *store, FILE *stream, struct error *err);
/* Adds one line of an export, or any run file or record. Lines may come in any order. ERR_INPUT if it is invalid. */
bool store_restore_line(struct store *store, enum store_outcome *outcome, const char *text, size_t length,
                        struct error *err);
