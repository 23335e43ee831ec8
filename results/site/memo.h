/* The site's index, kept while the store stays the same: every visit starts with it, and it takes all changes to make.
 */
#pragma once

#include "results/site/site.h"

struct site_memo;

/* It lasts until the arena is freed, and any number of threads may use it. */
struct site_memo *site_memo_new(struct arena *arena);
/* As site_read(). */
bool site_memo_read(struct site_memo *memo, struct store *store, struct arena *arena, struct site_file *file,
                    const struct embedded_file *view, const char *path, struct error *err);
