/* Uploading. A run goes to the spool, DATA/spool/ID.json, first, and leaves it only when a collector has stored it. */
#pragma once

#include "base/text.h"

/* Under the data folder. */
#define SPOOL_FOLDER "spool"

/* Whether `url` can be a collector's address; ERR_INPUT if not. Connects to nothing. */
bool upload_check_url(const char *url, struct error *err);

/* Each spooled run is counted once. All but the sent ones stay in the spool. */
struct flush_counts {
    size_t sent;
    size_t refused; /* something is wrong with this run, or the token is not for its machine */
    size_t waiting; /* the collector could not be reached, or could not take any run */
};

struct flush_pace {
    double wait;       /* give up when no run has gone for so many seconds; 0 stands for the default */
    bool once;         /* try nothing a second time */
    double not_before; /* by clock_now(): what the collector asked for with Retry-After. Heeded, and kept up to date */
    FILE *log;         /* gets a line when a wait begins, and for each refusal but the one in the error. May be NULL */
};

/* Sends the runs in order of id, which is oldest first. A refused run does not hold up the rest. `token` may be NULL.
 * What may pass is tried again, with back-off, as `pace` says. Any number may flush one spool at once.
 * Fails if any run stays: with ERR_INPUT if the user must mend something, ERR_SYSTEM if trying later may do, or
 * ERR_INTERRUPTED. `counts` is filled either way. */
bool spool_flush(struct flush_counts *counts, const char *data_folder, const char *url, const char *token,
                 struct flush_pace *pace, struct error *err);
