/* Caches that replace their least recently used line and allocate on writes, with no prefetching. Each level sees the
 * misses of the one before it. */
#pragma once

#include "harness/worker/count/cache_level.h"
#include "harness/worker/counting.h"

/* What each has in the log. */
enum access_kind {
    ACCESS_PLAIN,  /* the address */
    ACCESS_MASKED, /* the address and the mask */
    ACCESS_PACKED, /* likewise, but the chosen lanes lie side by side in memory */
    ACCESS_GATHER, /* the base address, the mask, and GATHER_INDEX_WORDS of indices; a scatter too */
    ACCESS_STRING, /* the address before and after */
};
enum { GATHER_INDEX_WORDS = 8 };

struct access {
    uint8_t kind;
    bool is_thread_local; /* its address is relative to the thread pointer */
    uint16_t bytes;       /* of one lane or element, unless it is plain */
    uint8_t lanes, index_bytes, scale;
};

/* A record in the log is the offset of one of these in the translator's data, and then the words of each access. */
struct block_accesses {
    uint64_t events[MODELLED_EVENT_COUNT];
    unsigned count;
    bool is_irregular; /* not all are plain and absolute */
    struct access *items;
};

enum { MISS_QUEUE_LENGTH = 1024, LOOK_AHEAD = 32 };

struct miss {
    uint64_t line, *events;
};

struct caches {
    struct cache_level levels[MOST_CACHE_LEVELS], tlb;
    unsigned level_count, line_shift;
    uintptr_t buffers_start, buffers_end; /* of the kernel's arguments, which lie alike in every process */
    uintptr_t thread_pointer;
    struct frame *frames;
    size_t frame_count;
    bool is_wide;           /* the host has AVX-512 */
    bool trusts_empty_ways; /* a miss in a set that is not yet full is real, and not due to a gap between windows */
    /* Misses of the first level wait here, so that the host can fetch the sets of the larger ones ahead. */
    struct miss queue[MISS_QUEUE_LENGTH + LOOK_AHEAD];
};

/* Zeroed pages, or NULL. */
void *map_zeroes(size_t bytes);

bool caches_open(struct caches *caches, const struct count_plan *plan);
/* Makes the accesses of these records. If `is_recorded`, the misses are added to the events of their blocks. */
void caches_read(struct caches *caches, uint8_t *data, const uint64_t *records, const uint64_t *end, bool is_recorded);
void caches_evict_buffers(struct caches *caches);
