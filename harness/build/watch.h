/* Whether anything under a folder was written while generators ran. */
#pragma once

#include "base/map.h"

#include <time.h>

/* Starts with only `arena` and `except` set. */
struct watch {
    struct arena *arena;
    const char *except; /* a folder that is not looked into */
    bool has_begun;
    struct map logs;
};

/* Call it before the first generator starts; later calls do nothing. A file that some process is writing by then, such
 * as the log of `bench-run | tee log`, is no generator's, and does not count. */
void watch_begin(struct watch *watch);
/* A file or folder that was written at or after that time, or that cannot be looked at; NULL if there is none. A file
 * that came and went shows as its folder. Follows no link, and leaves out git's own files. */
const char *watch_find_change(struct watch *watch, const char *folder, struct timespec since);
