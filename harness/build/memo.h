/* What has been worked out about a file's content in this process. A library with 300 kernels has 300 bundles, and is
 * copied, listed and read only for the first. */
#pragma once

#include "harness/build/cache.h"
#include "harness/code/elf.h"
#include "harness/code/listing.h"

/* Each member starts as zero, and is filled in by the first to need it. */
struct memo {
    struct arena arena; /* for the members */
    const char *key;
    const char *copy; /* in an earlier bundle; it may be gone by now */
    struct elf_summary summary;
    struct library *library;
    struct map *referred; /* of a system library: the names in its relocations */
    struct code_listing *listing;
    struct strings texts; /* of a generator's folder: the names of those that are kept */
};

/* It lives until memos_trim(). */
struct memo *memo_get(struct cache *cache, const char *key);
/* Frees all but the few that were used last. */
void memos_trim(struct cache *cache);

/* The memo of a binary's content, with its summary. ERR_FAILED if it is no 64-bit ELF file. */
bool memo_read_binary(struct cache *cache, struct memo **memo, const char *path, struct error *err);
/* The same, after making_copy(). */
bool memo_copy_binary(struct cache *cache, struct memo **memo, struct making *making, const char *path,
                      const char *copy, struct error *err);
/* As making_copy(), but by a hard link to an `earlier` copy of the file if that is not NULL and is still there. */
bool making_copy_again(struct making *making, const char *path, const char *earlier, const char *copy,
                       struct error *err);
