/* Caches that replace their least recently used line and allocate on writes, with no prefetching. Each level sees the
 * misses of the one before it. */
#include "harness/worker/count/model.h"

#include <string.h>

enum { PAGE_SHIFT = 12, TLB_ENTRIES = 2048, TLB_WAYS = 8 };
enum { FRAME_SLOTS = 1 << 22, FRAME_RUN = 64 };

struct frame {
    uint64_t page, number;
};

/* The number of sets is rounded down to a power of two, and the ways make up for that. */
static bool open_level(struct cache_level *level, uint64_t lines, unsigned ways) {
    uint64_t sets = lines > ways ? 1ULL << (63 - __builtin_clzll(lines / ways)) : 1;
    *level = (struct cache_level){model_map(lines * sizeof *level->lines), sets - 1, lines / sets};
    return level->lines;
}

bool caches_open(struct caches *caches, const struct count_plan *plan) {
    caches->line_shift = (unsigned)__builtin_ctz(plan->line_bytes);
    caches->level_count = plan->level_count;
    for (size_t i = 0; i < plan->level_count; i++)
        if (!open_level(&caches->levels[i], plan->levels[i].bytes / plan->line_bytes, plan->levels[i].ways))
            return false;
    caches->frames = model_map(FRAME_SLOTS * sizeof *caches->frames);
    return caches->frames && (plan->caches_only || open_level(&caches->tlb, TLB_ENTRIES, TLB_WAYS));
}

/* Makes the line its set's most recent. Returns the line itself on a hit, and else the one that had to go. */
static inline uint64_t use(const struct cache_level *level, uint64_t line) {
    uint64_t *way = level->lines + (line & level->set_mask) * level->ways, *end = way + level->ways, moved = line;
    do {
        uint64_t held = *way;
        *way = moved;
        moved = held;
    } while (moved != line && ++way < end);
    return moved;
}

static inline bool misses(const struct caches *caches, const struct cache_level *level, uint64_t line) {
    uint64_t evicted = use(level, line);
    return evicted != line && (evicted || caches->trusts_empty_ways);
}

/* Stack, heap and libraries lie elsewhere in each process, and with that in other sets of the larger caches. So their
 * pages are numbered in the order of their first use, from the end of the buffers on. */
static uint64_t frame_of(struct caches *caches, uint64_t page) {
    size_t slot = ((page / FRAME_RUN * 0x9e3779b97f4a7c15 >> 32) * FRAME_RUN + page % FRAME_RUN) % FRAME_SLOTS;
    while (caches->frames[slot].number && caches->frames[slot].page != page)
        slot = (slot + FRAME_RUN + 1) % FRAME_SLOTS;
    struct frame *frame = &caches->frames[slot];
    if (!frame->number && caches->frame_count < FRAME_SLOTS / 2)
        *frame = (struct frame){page, (caches->buffers_end >> PAGE_SHIFT) + caches->frame_count++};
    return frame->number ? frame->number : page;
}

/* A page whose line is still in the first level is taken to be in the TLB. */
void caches_access_line(struct caches *caches, uint64_t line, uint64_t *events) {
    if (use(&caches->levels[0], line) == line) return;
    events[L1_MISSES]++;
    uint64_t address = line << caches->line_shift;
    if (address < caches->buffers_start || address >= caches->buffers_end)
        address = frame_of(caches, address >> PAGE_SHIFT) << PAGE_SHIFT | address % (1 << PAGE_SHIFT);
    if (caches->tlb.lines) events[TLB_MISSES] += misses(caches, &caches->tlb, address >> PAGE_SHIFT);
    for (size_t i = 1; i < caches->level_count; i++) {
        if (!misses(caches, &caches->levels[i], address >> caches->line_shift)) return;
        events[L2_MISSES] += i == 1;
    }
    events[LLC_MISSES]++;
}

void caches_access(struct caches *caches, uint64_t address, uint64_t bytes, uint64_t *events) {
    uint64_t last = (address + bytes - 1) >> caches->line_shift;
    for (uint64_t line = address >> caches->line_shift; bytes && line <= last; line++)
        caches_access_line(caches, line, events);
}

static int64_t index_of_lane(const struct access *access, const uint64_t *indices, size_t lane) {
    return access->index_bytes == 8 ? (int64_t)indices[lane] : (int32_t)(indices[lane / 2] >> lane % 2 * 32);
}

/* Returns the number of its words in the log. */
static size_t access_lanes(struct caches *caches, const struct access *access, uint64_t address, const uint64_t *words,
                           uint64_t *events) {
    uint64_t mask = words[1] & ~0ULL >> (64 - access->lanes), bytes = access->bytes;
    if (access->kind == ACCESS_GATHER) {
        for (; mask; mask &= mask - 1) {
            int64_t index = index_of_lane(access, words + 2, (size_t)__builtin_ctzll(mask));
            caches_access(caches, address + (uint64_t)index * access->scale, bytes, events);
        }
        return 2 + GATHER_INDEX_WORDS;
    }
    if (access->kind == ACCESS_PACKED) {
        caches_access(caches, address, bytes * (uint64_t)__builtin_popcountll(mask), events);
    } else if (mask) { /* a vector spans two lines at most, so the gaps between its lanes do not matter */
        uint64_t first = (uint64_t)__builtin_ctzll(mask), end = 64 - (uint64_t)__builtin_clzll(mask);
        caches_access(caches, address + first * bytes, (end - first) * bytes, events);
    }
    return 2;
}

const uint64_t *caches_access_irregular(struct caches *caches, const struct modelled_block *block,
                                        const uint64_t *words, uintptr_t thread_pointer, uint64_t *events) {
    for (const struct access *access = block->accesses; access < block->accesses + block->access_count; access++) {
        uint64_t address = words[0] + (access->is_thread_local ? thread_pointer : 0);
        if (access->kind == ACCESS_PLAIN) {
            caches_access(caches, address, access->bytes, events);
            words++;
        } else if (access->kind == ACCESS_STRING) {
            uint64_t bytes = words[1] >= words[0] ? words[1] - words[0] : words[0] - words[1];
            caches_access(caches, words[1] >= words[0] ? address : address + access->bytes - bytes, bytes, events);
            words += 2;
        } else {
            words += access_lanes(caches, access, address, words, events);
        }
    }
    return words;
}

/* The lines that stay move to the front of their set. Untouched sets are not written, so they take no memory. */
static void evict(const struct cache_level *level, uint64_t first, uint64_t end) {
    for (uint64_t set = 0; set <= level->set_mask; set++) {
        uint64_t *lines = level->lines + set * level->ways;
        size_t kept = 0, way = 0;
        for (; way < level->ways && lines[way]; way++)
            if (lines[way] < first || lines[way] >= end) lines[kept++] = lines[way];
        memset(lines + kept, 0, (way - kept) * sizeof *lines);
    }
}

void caches_evict_buffers(struct caches *caches) {
    for (size_t i = 0; i < caches->level_count; i++)
        evict(&caches->levels[i], caches->buffers_start >> caches->line_shift,
              caches->buffers_end >> caches->line_shift);
}
