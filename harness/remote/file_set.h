/* Files that travel to a folder on each machine. */
#pragma once

#include "harness/remote/connection.h"

struct file_set {
    const char *folder; /* there */
    const char *base;   /* here; the files are named from it */
    json_t *files;      /* by name: a hash and whether it is executable, or a link's target */
    uint64_t bytes;
};

struct file_set file_set_open(struct arena *arena, const char *folder, const char *base);
/* Adds the file that the name leads to, or with `keeps_links` a link as a link. Anything else is left out.
 * Past the limits of a set it fails with ERR_INPUT. */
bool file_set_add(struct file_set *set, const char *name, bool keeps_links, struct error *err);
bool file_set_send(const struct file_set *set, struct connection *connection, struct error *err);
