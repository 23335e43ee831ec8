/* What a file holds, cheaply: content is hashed only when its size, times or inode have changed. */
#pragma once

#include "base/hash.h"
#include "base/json.h"
#include "base/map.h"

#include <sys/stat.h>
#include <time.h>

enum { UNREADABLE_MARK = '?' };

/* The digests taken so far. Starts with only its arena set. */
struct fingerprints {
    struct arena *arena;
    struct map by_stamp;
};

struct fingerprint {
    char stamp[96]; /* stands for the content while it stays the same; empty for a file that has only just changed */
    /* Of a file's content or a folder's names. Empty if neither is there. If it cannot be read, it is UNREADABLE_MARK
     * and random digits, so that such a file never counts as absent or unchanged. */
    struct digest digest;
};

struct fingerprint fingerprint_take(struct fingerprints *known, const char *path);
/* Only the digest. */
const char *fingerprint_text(struct arena *arena, struct fingerprints *known, const char *path);
/* Appends [path, stamp, digest] to a JSON array, or returns false if the path is not UTF-8. If the file was just copied
 * from `original`, which may be NULL, the digest is taken from that. */
bool fingerprints_add(struct fingerprints *known, json_t *list, const char *path, const char *original);
/* Whether every file in such an array is still as it was. False for anything but such an array. */
bool fingerprints_match(struct fingerprints *known, const json_t *list);
/* The path at that index of such an array, or "". */
const char *fingerprints_path(const json_t *list, size_t index);
/* True if the file was written, or came to be, at or after that time. */
bool fingerprint_changed_since(const char *path, struct timespec time);
/* The same for a file that has been looked at. */
bool fingerprint_is_since(const struct stat *info, struct timespec time);
/* The clock by which files are stamped. It moves only every few milliseconds. */
struct timespec fingerprint_clock(void);
/* A time, after a short wait, that is later than every change so far and no later than any change to come. */
struct timespec fingerprint_mark_time(void);
