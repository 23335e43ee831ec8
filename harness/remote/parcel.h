/* Files that travel to a folder on each machine. */
#pragma once

#include "harness/remote/connection.h"

struct parcel {
    const char *folder; /* there */
    const char *base;   /* here; the files are named from it */
    json_t *files;      /* by name: a hash and whether it is executable, or a link's target */
    uint64_t bytes;
};

struct parcel parcel_open(struct arena *arena, const char *folder, const char *base);
/* Adds the file that the name leads to, or with `keeps_links` a link as a link. Anything else is left out.
 * Past the limits of a parcel it fails with ERR_INPUT. */
bool parcel_add(struct parcel *parcel, const char *name, bool keeps_links, struct error *err);
bool parcel_send(const struct parcel *parcel, struct connection *connection, struct error *err);
