/* A model of one thread's data caches, TLB and branch predictor, which reads a translator's log. */
#pragma once

#include "harness/worker/counting.h"

#include <stddef.h>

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

enum block_ending { ENDS_PREDICTABLY, ENDS_CONDITIONALLY, ENDS_INDIRECTLY };
enum { BY_BIAS, BY_OWN_HISTORY, BY_ALL_HISTORY, PREDICTION_COUNT };

struct modelled_block {
    uint64_t events[MODELLED_EVENT_COUNT];
    uintptr_t start, end;
    enum block_ending ending;
    uint64_t history; /* of its branch: a bit for each execution */
    uint8_t bias, recent_errors[PREDICTION_COUNT];
    bool is_irregular; /* not all of its accesses are plain and absolute */
    unsigned access_count;
    struct access accesses[];
};

/* Each set holds its lines from the most recently used to the least; 0 is none. */
struct cache_level {
    uint64_t *lines;
    uint64_t set_mask;
    size_t ways;
};

struct caches {
    struct cache_level levels[MOST_CACHE_LEVELS], tlb;
    unsigned level_count, line_shift;
    uintptr_t buffers_start, buffers_end; /* of the kernel's arguments, which lie alike in every process */
    struct frame *frames;
    size_t frame_count;
    bool trusts_empty_ways; /* a miss in a set that is not yet full is real, and not due to a gap between windows */
};

struct predictor {
    uint8_t *counters;
    uint16_t *targets;
    uint64_t history;
    struct modelled_block *last;
};

struct model {
    struct caches caches;
    struct predictor predictor;
    uintptr_t thread_pointer;
    /* Of the present call. A piece is what one model_read() gets. */
    uint64_t pieces, modelled_pieces, words, recorded_words;
    int64_t nanoseconds;
    uint64_t window, period; /* in pieces; a period of 0 has all of them modelled while the time lasts */
};

/* model.c */

/* Holds for all threads. The buffers are evicted before each call if they are `cold`. */
void model_configure(const struct count_plan *wanted, const char *buffers, size_t size, bool cold);
/* Zeroed pages, or NULL. */
void *model_map(size_t bytes);
bool model_open(struct model *model);
/* Adds the events of these records to their blocks, which lie in `data`. */
void model_read(struct model *model, uint8_t *data, const uint64_t *records, const uint64_t *end);
/* If the time did not suffice for the whole of this call, the next is modelled in windows that are spread over it. */
void model_end_call(struct model *model);

/* caches.c */

bool caches_open(struct caches *caches, const struct count_plan *plan);
/* Makes the accesses of one block, adds their misses to `events`, and returns the end of its record. */
const uint64_t *caches_access_irregular(struct caches *caches, const struct modelled_block *block,
                                        const uint64_t *words, uintptr_t thread_pointer, uint64_t *events);
void caches_access(struct caches *caches, uint64_t address, uint64_t bytes, uint64_t *events);
void caches_access_line(struct caches *caches, uint64_t line, uint64_t *events);
void caches_evict_buffers(struct caches *caches);

/* predictor.c */

bool predictor_open(struct predictor *predictor);
/* Learns that `next` came after predictor->last, and tells whether it would have guessed otherwise. `name` stands for
 * the last block, and `next_name` for the next, alike in every process. */
bool predictor_misses(struct predictor *predictor, uint64_t name, const struct modelled_block *next,
                      uint64_t next_name);
