/* What a store that stays open for months needs: checks of its health, a bounded log, and backups. */
#pragma once

#include "results/store/store.h"

/* Fails if what is written through this handle would be lost or misread: the file has been removed or replaced, cannot
 * be read, or has been migrated by a newer Plumbline. */
bool store_check(struct store *store, struct error *err);
/* Why the last call failed, in words that name no file, if the cause may pass by itself: the disk is full or failing,
 * or another writer took too long. Else NULL. Forgets the failure. */
const char *store_take_transient_failure(struct store *store);
/* A number that changes whenever another handle has written. Compare only those from one handle. */
bool store_version(struct store *store, int64_t *version, struct error *err);
/* The bytes that are free on its disk; SIZE_MAX if that cannot be told. */
size_t store_free_space(const struct store *store);

/* Whether the write-ahead log is too large, by itself or for the free space. It grows while any reader is at work. */
bool store_log_is_long(const struct store *store);
/* Moves the log into the database and empties it. Writers wait meanwhile, and a long reader makes it fail. */
bool store_checkpoint(struct store *store, struct error *err);
/* From now on, a query on this handle fails soon after Ctrl-C. */
void store_stop_on_interrupt(struct store *store);

/* Writes one state of the store to `path`, or for "-" to standard output, while others use it. The copy is checked and
 * on disk before it takes the name. A file that is there already is replaced only if it is a backup that has not
 * since been used as a store; else ERR_INPUT. */
bool store_back_up(struct store *store, const char *path, struct error *err);
