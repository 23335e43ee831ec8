/* A git branch in place of a collector: stores add to it, and take from it what the others have added. */
#pragma once

#include "base/embedded.h"
#include "results/publish/archive.h"

struct publish_settings {
    const char *data_folder, *remote, *branch;
    const char *folder;               /* on the branch; "." is its top */
    const struct embedded_file *view; /* NULL leaves the site as it is */
};

struct publication {
    const char *remote; /* without any password */
    bool found;         /* the branch had the folder already */
    struct archive_counts fetched, sent;
    const char *commit; /* NULL if nothing had to be pushed */
    struct strings warnings;
};

/* Adds the branch's runs and records to the store. */
bool publish_fetch(struct store *store, struct arena *arena, struct publication *result,
                   const struct publish_settings *settings, struct error *err);
/* Does that, then pushes the store's own and the site of them all. It starts again whenever another was quicker. */
bool publish_push(struct store *store, struct arena *arena, struct publication *result,
                  const struct publish_settings *settings, struct error *err);
