/* Shares results through a git branch, in place of a collector. Any number of stores may fetch and push at once. */
#pragma once

#include "base/embedded.h"
#include "results/store/store.h"

struct publish_settings {
    const char *data_folder, *remote, *branch;
    const char *folder;               /* on the branch; "." is its top */
    const struct embedded_file *view; /* NULL leaves the site as it is */
};

struct archive_counts {
    size_t runs, records;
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
/* Fetches, then pushes the runs and records that the branch lacks and a new site. Retries if another pushed first. */
bool publish_push(struct store *store, struct arena *arena, struct publication *result,
                  const struct publish_settings *settings, struct error *err);
