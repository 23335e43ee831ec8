/* What a file holds, cheaply: content is hashed only when its size, times or inode have changed. */
#pragma once

#include "base/hash.h"
#include "base/map.h"

#include <time.h>

struct fingerprints {
    struct arena *arena;
    struct map by_stamp;
};

struct fingerprint {
    char stamp[96]; /* stands for the content while it stays the same; empty for a file that has only just changed */
    struct digest digest; /* of a file's content or a folder's names; empty if nothing can be read there */
};

struct fingerprint fingerprint_take(struct fingerprints *known, const char *path);
bool fingerprint_matches(struct fingerprints *known, const char *path, const char *stamp, const char *digest);
/* True if the file was written, or came to be, at or after that time. */
bool fingerprint_changed_since(const char *path, struct timespec time);
/* A time, after a short wait, that is later than every change so far and no later than any change to come. */
struct timespec fingerprint_mark_time(void);
