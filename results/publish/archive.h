/* A store as plain files: FOLDER/runs/XX/ID.json and FOLDER/records/XX/ID.json, where XX comes from a hash of the id.
 * None is ever edited or removed, so any number of stores can add to one folder. */
#pragma once

#include "results/store/store.h"

struct archive_counts {
    size_t runs, records;
};

/* Adds what the store lacks, counting on from `added`. A file that it cannot take is left alone, with a line in
 * `warnings`: one bad file must not stop everyone's publishing. */
bool archive_read(struct store *store, struct arena *arena, struct archive_counts *added, struct strings *warnings,
                  const char *folder, struct error *err);
/* Writes what the folder lacks. */
bool archive_write(struct store *store, struct archive_counts *written, const char *folder, struct error *err);
