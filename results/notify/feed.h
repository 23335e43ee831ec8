/* The site's Atom feed of the newest changes. */
#pragma once

#include "results/store/store.h"

#define FEED_FILE "feed.xml"

/* The same runs and records give the same text. As changes_list(), not inside a transaction. */
bool feed_make(struct store *store, struct arena *arena, const char **text, size_t *length, struct error *err);
