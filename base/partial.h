/* A file that is written under a hidden name, and takes its own only when it is whole. Its writer holds a lock on it,
 * so one without a lock was left by a writer that was killed. A process removes those from a folder when it first
 * writes there. Failures set errno. */
#pragma once

#include "base/arena.h"

#include <sys/types.h>

#define PARTIAL_PREFIX ".partial-plumbline-"

struct partial_file {
    const char *path;
    int fd; /* for reading and writing */
};

/* An empty file in `folder`, or NULL. Freeing the arena closes it, and removes it unless it was installed. */
struct partial_file *partial_create(struct arena *arena, const char *folder, mode_t mode);
/* Renames it to `path`, in the same folder. If `durable`, the content and the name will survive a power cut. */
bool partial_install(struct arena *arena, const struct partial_file *file, const char *path, bool durable);
