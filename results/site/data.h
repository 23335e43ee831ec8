/* The site's data files, made from the store. web/src/data.ts describes their content.
 *
 *     data/index.js            the timelines: each is one project on one machine
 *     data/timelines/HASH.js   one timeline's commits, runs and cases
 *     data/cases/HASH.js       one case's history
 *
 * Each is JSON inside a function call, because a page opened from disk may load scripts but not fetch. */
#pragma once

#include "results/store.h"

/* The folders of the files that come and go with the store's content. */
#define SITE_TIMELINES "data/timelines"
#define SITE_CASES "data/cases"

/* The path of every data file, each before any that refers to it. */
bool site_data_paths(struct store *store, struct arena *arena, struct strings *paths, struct error *err);
/* *text is NULL if there is no such file. Call this inside a reading transaction. */
bool site_data_file(struct store *store, struct arena *arena, const char **text, const char *path, struct error *err);
