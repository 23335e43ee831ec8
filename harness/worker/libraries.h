/* The shared libraries that a kernel brought into the worker. */
#pragma once

#include "harness/worker/protocol.h"

/* Call before the kernel is loaded: what is there by then is the worker's own. */
void libraries_mark(void);
/* Puts the paths of the others into the reply. */
bool libraries_list(struct reply *reply, struct error *err);
/* Moves the code and constants of the libraries under `folder` to new physical pages. Those of a file in the page
 * cache are the same for every process, and so is their luck in the caches: two copies of one file then differ
 * by some tenths of a percent, and no number of fresh processes averages that out. */
void libraries_renew_pages(const char *folder);
