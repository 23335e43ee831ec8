#include "harness/measure/counts.h"

#include <stdlib.h>

static int by_place(const void *first, const void *second) {
    const struct block_count *one = first, *other = second;
    int order = strcmp(one->library, other->library);
    if (order) return order;
    if (one->address != other->address) return one->address < other->address ? -1 : 1;
    return (one->bytes > other->bytes) - (one->bytes < other->bytes);
}

static void add_events(uint64_t *sums, const uint64_t *events) {
    for (size_t i = 0; i < MODELLED_EVENT_COUNT; i++) sums[i] += events[i];
}

/* Each thread has reported its own. */
static void merge_blocks(struct counts *counts) {
    size_t kept = 0;
    if (counts->block_count) qsort(counts->blocks, counts->block_count, sizeof *counts->blocks, by_place);
    for (size_t i = 0; i < counts->block_count; i++) {
        const struct block_count block = counts->blocks[i];
        counts->instructions += block.executions * block.instructions + block.repeats;
        counts->repeats += block.repeats;
        add_events(counts->events, block.events);
        if (!kept || by_place(&counts->blocks[kept - 1], &block) != 0) {
            counts->blocks[kept++] = block;
            continue;
        }
        counts->blocks[kept - 1].executions += block.executions;
        counts->blocks[kept - 1].repeats += block.repeats;
        add_events(counts->blocks[kept - 1].events, block.events);
    }
    counts->block_count = kept;
}

static const char *text_or_null(struct arena *arena, const char *text, size_t room) {
    return *text ? text_clean(arena, arena_strndup(arena, text, strnlen(text, room))) : NULL;
}

static bool parse_blocks(struct arena *arena, struct counts *counts, const char *at, const char *end) {
    const char *library = "";
    for (struct reported_block reported; at < end; at += (size_t)reported.bytes + reported.path_length) {
        if ((size_t)(end - at) < sizeof reported) return false;
        memcpy(&reported, at, sizeof reported);
        at += sizeof reported;
        if (!reported.bytes || (size_t)(end - at) < (size_t)reported.bytes + reported.path_length) return false;
        const char *path = at + reported.bytes;
        if (strlen(library) != reported.path_length || memcmp(library, path, reported.path_length) != 0)
            library = arena_strndup(arena, path, reported.path_length);
        struct block_count *block = ARENA_PUSH(arena, counts->blocks, counts->block_count);
        *block = (struct block_count){library,
                                      reported.address,
                                      memcpy(arena_alloc(arena, reported.bytes, 1), at, reported.bytes),
                                      reported.bytes,
                                      reported.instructions,
                                      .executions = reported.executions,
                                      .repeats = reported.repeats};
        add_events(block->events, reported.events);
    }
    return true;
}

bool counts_parse(struct arena *arena, struct counts *counts, bool *is_threaded, const char *report, size_t length) {
    struct count_report head;
    if (length < sizeof head) return false;
    memcpy(&head, report, sizeof head);
    *is_threaded = head.is_threaded;
    *counts = (struct counts){.absent = text_or_null(arena, head.absent, sizeof head.absent)};
    if (counts->absent) return true;
    counts->inexact = text_or_null(arena, head.inexact, sizeof head.inexact);
    counts->modelled_share = head.modelled_share;
    counts->seconds = head.seconds;
    counts->system_calls = head.system_calls;
    if (!(head.modelled_share >= 0 && head.modelled_share <= 1) ||
        !parse_blocks(arena, counts, report + sizeof head, report + length))
        return false;
    merge_blocks(counts);
    return true;
}
