/* The shared libraries that a kernel brought into the worker. */
#pragma once

#include "harness/worker/protocol.h"

/* Call before the kernel is loaded: what is there by then is the worker's own. */
void libraries_mark(void);
/* Puts the paths of the others into the reply. */
bool libraries_list(struct reply *reply, struct error *err);

/* Speed depends on the physical address of code: on AMD's Zen 3, by several percent for a loop that streams through
 * memory. A file in the page cache has the same addresses in every process, so two copies of one file would differ
 * for good. With new pages that luck becomes noise, which averages out. */

/* Gives the code and constants of the libraries under `folder` new physical pages. */
void libraries_renew_pages(const char *folder);
/* Does that once more for those with little code. */
void libraries_move_code(void);
