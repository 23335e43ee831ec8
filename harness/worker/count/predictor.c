/* A conditional branch is predicted in three ways: by its bias, by its own last 64 outcomes, and by the last 16 of all
 * branches. The way with the fewest recent errors is believed. An indirect branch is predicted by the last of these. */
#include "harness/worker/count/model.h"

enum { TABLE_BITS = 16, TABLE_SIZE = 1 << TABLE_BITS, SHARED_HISTORY_BITS = 16 };
/* An error weighs this much, and all weights lose a sixteenth at each execution. */
enum { ERROR_WEIGHT = 15, FORGETTING = 16 };

bool predictor_open(struct predictor *predictor) {
    predictor->counters = map_zeroes(2UL * TABLE_SIZE);
    predictor->targets = map_zeroes(TABLE_SIZE * sizeof *predictor->targets);
    return predictor->counters && predictor->targets;
}

static size_t slot(uint64_t name, uint64_t history) {
    uint64_t mixed = (history ^ history >> 32) * 0xff51afd7ed558ccd + name * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 29) * 0xc4ceb9fe1a85ec53 >> (64 - TABLE_BITS);
}

/* A saturating counter of two bits. Returns whether it was wrong. */
static bool train(uint8_t *counter, bool taken) {
    static const uint8_t next[2][4] = {{0, 0, 1, 2}, {1, 2, 3, 3}};
    bool wrong = (*counter >= 2) != taken;
    *counter = next[taken][*counter];
    return wrong;
}

static bool misses_direction(struct predictor *predictor, uint64_t name, uint64_t shared_history, bool taken) {
    struct modelled_block *block = predictor->last;
    uint64_t own_history = block->history;
    block->history = own_history << 1 | taken;
    if (own_history == (taken ? ~0ULL : 0)) return false; /* as in a long loop; this spares the tables and our time */
    bool wrong[PREDICTION_COUNT] = {
        [BY_BIAS] = train(&block->bias, taken),
        [BY_OWN_HISTORY] = train(&predictor->counters[slot(name, own_history)], taken),
        [BY_ALL_HISTORY] = train(&predictor->counters[TABLE_SIZE + slot(name, shared_history)], taken),
    };
    uint8_t *errors = block->recent_errors;
    size_t best = 0;
    for (size_t i = 1; i < PREDICTION_COUNT; i++) best = errors[i] < errors[best] ? i : best;
    for (size_t i = 0; i < PREDICTION_COUNT; i++)
        errors[i] = (uint8_t)(errors[i] - (errors[i] + FORGETTING - 1) / FORGETTING + ERROR_WEIGHT * wrong[i]);
    return wrong[best];
}

bool predictor_misses(struct predictor *predictor, uint64_t name, const struct modelled_block *next,
                      uint64_t next_name) {
    uint64_t history = predictor->history % (1 << SHARED_HISTORY_BITS);
    if (predictor->last->ending == ENDS_CONDITIONALLY) {
        bool taken = next->start != predictor->last->end;
        predictor->history = history << 1 | taken;
        return misses_direction(predictor, name, history, taken);
    }
    uint16_t *guess = &predictor->targets[slot(name, history)], target = (uint16_t)slot(next_name, 0);
    bool wrong = *guess != target;
    *guess = target;
    predictor->history = history << 2 ^ (target & 0xf);
    return wrong;
}
