/* A model of one thread's data caches, TLB and branch predictor, which reads a translator's log. */
#pragma once

#include "harness/worker/count/caches.h"

enum block_ending { ENDS_PREDICTABLY, ENDS_CONDITIONALLY, ENDS_INDIRECTLY };
enum { BY_BIAS, BY_OWN_HISTORY, BY_ALL_HISTORY, PREDICTION_COUNT };

struct modelled_block {
    struct block_accesses accesses; /* first, since the log points to both */
    unsigned record_words;
    uintptr_t start, end;
    enum block_ending ending;
    uint64_t history; /* of its branch: a bit for each execution */
    uint8_t bias, recent_errors[PREDICTION_COUNT];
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
    /* Of the present call. A piece is what one model_read() gets. */
    uint64_t pieces, modelled_pieces, words, recorded_words;
    int64_t nanoseconds;
    uint64_t window, period; /* in pieces; a period of 0 has all of them modelled while the time lasts */
};

/* model.c */

/* Holds for all threads. The buffers are evicted before each call if they are `cold`. */
void model_configure(const struct count_plan *wanted, const char *buffers, size_t size, bool cold);
/* If not, nothing needs logging. */
bool model_is_wanted(void);
bool model_open(struct model *model);
/* Adds the events of these records to their blocks, which lie in `data`. */
void model_read(struct model *model, uint8_t *data, const uint64_t *records, const uint64_t *end);
/* If the time did not suffice for the whole of this call, the next is modelled in windows that are spread over it. */
void model_end_call(struct model *model);

/* predictor.c */

bool predictor_open(struct predictor *predictor);
/* Learns that `next` came after predictor->last, and tells whether it would have guessed otherwise. `name` stands for
 * the last block, and `next_name` for the next, alike in every process. */
bool predictor_misses(struct predictor *predictor, uint64_t name, const struct modelled_block *next,
                      uint64_t next_name);
