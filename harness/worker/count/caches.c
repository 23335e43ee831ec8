#include "harness/worker/count/caches.h"

#include <sys/mman.h>
#include <sys/platform/x86.h>

enum { PAGE_SHIFT = 12, TLB_ENTRIES = 2048, TLB_WAYS = 8 };
enum { USUAL_LINE_SHIFT = 6, USUAL_SETS = 64 };
enum { FRAME_SLOTS = 1 << 22, FRAME_RUN = 64 };

#define NARROW_VERSION __attribute__((flatten, noinline))
#define WIDE_VERSION __attribute__((flatten, noinline, target("avx512f,bmi,bmi2")))

struct frame {
    uint64_t page, number;
};

void *map_zeroes(size_t bytes) {
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room == MAP_FAILED ? NULL : room;
}

/* The number of sets is rounded down to a power of two, and the ways make up for that. */
static bool open_level(struct cache_level *level, uint64_t lines, unsigned ways) {
    uint64_t sets = lines > ways ? 1ULL << (63 - __builtin_clzll(lines / ways)) : 1;
    *level = (struct cache_level){.set_mask = sets - 1, .ways = (unsigned)(lines / sets)};
    size_t group_bytes = sets * sizeof *level->groups;
    level->groups = map_zeroes((level->ways + GROUP_WAYS - 1) / GROUP_WAYS * group_bytes);
    if (level->groups) madvise(level->groups, group_bytes, MADV_HUGEPAGE);
    return level->groups;
}

bool caches_open(struct caches *caches, const struct count_plan *plan) {
    caches->line_shift = (unsigned)__builtin_ctz(plan->line_bytes);
    caches->is_wide = CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(BMI2);
    caches->level_count = plan->level_count;
    for (size_t i = 0; i < plan->level_count; i++)
        if (!open_level(&caches->levels[i], plan->levels[i].bytes / plan->line_bytes, plan->levels[i].ways))
            return false;
    caches->frames = map_zeroes(FRAME_SLOTS * sizeof *caches->frames);
    return caches->frames && (plan->caches_only || open_level(&caches->tlb, TLB_ENTRIES, TLB_WAYS));
}

/* Stack, heap and libraries lie elsewhere in each process, and with that in other sets of the larger caches. So their
 * pages are numbered in the order of their first use, from the end of the buffers on. */
__attribute__((noinline)) static uint64_t frame_of(struct caches *caches, uint64_t page) {
    size_t slot = ((page / FRAME_RUN * 0x9e3779b97f4a7c15 >> 32) * FRAME_RUN + page % FRAME_RUN) % FRAME_SLOTS;
    while (caches->frames[slot].number && caches->frames[slot].page != page)
        slot = (slot + FRAME_RUN + 1) % FRAME_SLOTS;
    struct frame *frame = &caches->frames[slot];
    if (!frame->number && caches->frame_count < FRAME_SLOTS / 2)
        *frame = (struct frame){page, (caches->buffers_end >> PAGE_SHIFT) + caches->frame_count++};
    return frame->number ? frame->number : page;
}

/* The functions from here on are inlined into one version for AVX-512 and one for any CPU. */

static bool misses(const struct cache_level *level, uint64_t line, bool trusts_empty_ways, bool is_wide) {
    bool may_miss = trusts_empty_ways || *cache_way(level, line, level->ways - 1);
    return may_miss & !cache_use(level, line, is_wide);
}

static void place_in_frames(struct caches *caches, size_t count) {
    const unsigned shift = PAGE_SHIFT - caches->line_shift;
    const uint64_t first = caches->buffers_start >> caches->line_shift, end = caches->buffers_end >> caches->line_shift;
    for (struct miss *miss = caches->queue; miss < caches->queue + count; miss++)
        if (miss->line - first >= end - first)
            miss->line = frame_of(caches, miss->line >> shift) << shift | miss->line % (1U << shift);
}

/* A page whose line is still in the first level is taken to be in the TLB. */
static void pass_tlb(struct caches *caches, size_t count, bool is_wide) {
    const struct cache_level tlb = caches->tlb;
    const unsigned shift = PAGE_SHIFT - caches->line_shift;
    for (const struct miss *miss = caches->queue; miss < caches->queue + count; miss++) {
        uint64_t page = miss->line >> shift;
        if (*cache_way(&tlb, page, 0) != (uint32_t)page)
            miss->events[TLB_MISSES] += misses(&tlb, page, caches->trusts_empty_ways, is_wide);
    }
}

/* Returns how many of the misses are left, at the start of the queue. */
static size_t pass_level(struct caches *caches, const struct cache_level level, size_t count, bool is_wide) {
    struct miss *queue = caches->queue;
    const bool trusts_empty_ways = caches->trusts_empty_ways;
    bool has_missed[MISS_QUEUE_LENGTH];
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(cache_way(&level, queue[i + LOOK_AHEAD].line, 0), 0, 2);
        left += has_missed[i] = misses(&level, queue[i].line, trusts_empty_ways, is_wide);
    }
    /* A loop of its own, so that no store's address waits for a set. */
    for (size_t i = 0, kept = 0; left < count && kept < left; kept += has_missed[i++]) queue[kept] = queue[i];
    return left;
}

static void charge(const struct miss *queue, size_t count, enum modelled_event event) {
    for (const struct miss *first = queue, *next = queue; first < queue + count; first = next) {
        while (next < queue + count && next->events == first->events) next++;
        first->events[event] += (uint64_t)(next - first);
    }
}

static void pass_on_misses(struct caches *caches, size_t count, bool is_wide) {
    charge(caches->queue, count, L1_MISSES);
    place_in_frames(caches, count);
    if (caches->tlb.groups) pass_tlb(caches, count, is_wide);
    for (size_t level = 1; level < caches->level_count; level++) {
        count = pass_level(caches, caches->levels[level], count, is_wide);
        if (level == 1) charge(caches->queue, count, L2_MISSES);
    }
    charge(caches->queue, count, LLC_MISSES);
}

WIDE_VERSION static void pass_on_wide(struct caches *caches, size_t count) {
    pass_on_misses(caches, count, true);
}

NARROW_VERSION static void pass_on_narrow(struct caches *caches, size_t count) {
    pass_on_misses(caches, count, false);
}

/* What reading a log needs for each access. As a local variable, it stays in registers. */
struct reader {
    struct caches *caches;
    struct cache_level first;
    unsigned line_shift;
    bool is_wide;
    struct miss *queue_end;
    uint64_t *events;
};

static void empty_queue(struct reader *reader) {
    struct caches *caches = reader->caches;
    (reader->is_wide ? pass_on_wide : pass_on_narrow)(caches, (size_t)(reader->queue_end - caches->queue));
    reader->queue_end = caches->queue;
}

/* Most accesses are to the line that their set saw last. */
static void access_line(struct reader *reader, uint64_t line) {
    if (*cache_way(&reader->first, line, 0) == (uint32_t)line) return;
    if (cache_use(&reader->first, line, reader->is_wide)) return;
    *reader->queue_end++ = (struct miss){line, reader->events};
    if (__builtin_expect(reader->queue_end == reader->caches->queue + MISS_QUEUE_LENGTH, 0)) empty_queue(reader);
}

/* At least one. */
static void access_bytes(struct reader *reader, uint64_t address, uint64_t bytes) {
    uint64_t line = address >> reader->line_shift, last = (address + bytes - 1) >> reader->line_shift;
    access_line(reader, line);
    while (__builtin_expect(line < last, 0)) access_line(reader, ++line);
}

static int64_t index_of_lane(const struct access *access, const uint64_t *indices, size_t lane) {
    return access->index_bytes == 8 ? (int64_t)indices[lane] : (int32_t)(indices[lane / 2] >> lane % 2 * 32);
}

/* Returns the number of its words in the log. */
static size_t access_lanes(struct reader *reader, const struct access *access, uint64_t address,
                           const uint64_t *words) {
    uint64_t mask = words[1] & ~0ULL >> (64 - access->lanes), bytes = access->bytes;
    if (access->kind == ACCESS_GATHER) {
        for (; mask; mask &= mask - 1) {
            int64_t index = index_of_lane(access, words + 2, (size_t)__builtin_ctzll(mask));
            access_bytes(reader, address + (uint64_t)index * access->scale, bytes);
        }
        return 2 + GATHER_INDEX_WORDS;
    }
    if (mask && access->kind == ACCESS_PACKED) {
        access_bytes(reader, address, bytes * (uint64_t)__builtin_popcountll(mask));
    } else if (mask) { /* a vector spans two lines at most, so the gaps between its lanes do not matter */
        uint64_t first = (uint64_t)__builtin_ctzll(mask), end = 64 - (uint64_t)__builtin_clzll(mask);
        access_bytes(reader, address + first * bytes, (end - first) * bytes);
    }
    return 2;
}

/* Likewise. */
static size_t access_any(struct reader *reader, const struct access *access, const uint64_t *words) {
    uint64_t address = words[0] + (access->is_thread_local ? reader->caches->thread_pointer : 0);
    if (access->kind == ACCESS_PLAIN) {
        access_bytes(reader, address, access->bytes);
        return 1;
    }
    if (access->kind != ACCESS_STRING) return access_lanes(reader, access, address, words);
    uint64_t bytes = words[1] >= words[0] ? words[1] - words[0] : words[0] - words[1];
    if (bytes) access_bytes(reader, words[1] >= words[0] ? address : address + access->bytes - bytes, bytes);
    return 2;
}

struct records {
    uint8_t *data;
    const uint64_t *start, *end;
    uint64_t *other_events; /* in place of the blocks' own, or NULL */
};

/* Reads records for as long as they are of this block. It is the hottest loop, so it has the usual shape of a first
 * level as constants. */
static const uint64_t *read_loop(struct reader *reader, const struct block_accesses *block, const uint64_t *word,
                                 const uint64_t *end) {
    struct reader usual = *reader;
    const struct access *first = block->items, *last = first + block->count;
    const uint64_t name = *word;
    usual.line_shift = USUAL_LINE_SHIFT;
    usual.first.set_mask = USUAL_SETS - 1;
    if (usual.first.ways > GROUP_WAYS) __builtin_unreachable();
    do {
        word++;
        for (const struct access *access = first; access < last; access++) access_bytes(&usual, *word++, access->bytes);
    } while (word < end && *word == name);
    reader->queue_end = usual.queue_end;
    return word;
}

static void read_records(struct caches *caches, const struct records *records, bool is_wide) {
    const bool is_usual = caches->line_shift == USUAL_LINE_SHIFT && caches->levels[0].set_mask == USUAL_SETS - 1 &&
                          caches->levels[0].ways <= GROUP_WAYS;
    struct reader reader = {caches, caches->levels[0], caches->line_shift, is_wide, .queue_end = caches->queue};
    for (const uint64_t *word = records->start; word < records->end;) {
        struct block_accesses *block = (void *)(records->data + *word);
        reader.events = records->other_events ? records->other_events : block->events;
        if (is_usual && !block->is_irregular) {
            word = read_loop(&reader, block, word, records->end);
        } else {
            word++;
            for (size_t i = 0; i < block->count; i++) word += access_any(&reader, &block->items[i], word);
        }
    }
    empty_queue(&reader);
}

WIDE_VERSION static void read_wide(struct caches *caches, const struct records *records) {
    read_records(caches, records, true);
}

NARROW_VERSION static void read_narrow(struct caches *caches, const struct records *records) {
    read_records(caches, records, false);
}

void caches_read(struct caches *caches, uint8_t *data, const uint64_t *records, const uint64_t *end, bool is_recorded) {
    uint64_t unrecorded[MODELLED_EVENT_COUNT] = {0};
    (caches->is_wide ? read_wide : read_narrow)(caches,
                                                &(struct records){data, records, end, is_recorded ? NULL : unrecorded});
}

/* The lines that stay move to the front of their set. Untouched sets are not written, so they take no memory. */
static void evict(const struct cache_level *level, uint64_t first, uint64_t end) {
    for (uint64_t set = 0; set <= level->set_mask; set++) {
        for (size_t way = 0, kept = 0; way < level->ways && *cache_way(level, set, way); way++) {
            uint32_t line = *cache_way(level, set, way);
            *cache_way(level, set, way) = 0;
            if ((uint32_t)(line - first) >= end - first) *cache_way(level, set, kept++) = line;
        }
    }
}

void caches_evict_buffers(struct caches *caches) {
    for (size_t i = 0; i < caches->level_count; i++)
        evict(&caches->levels[i], caches->buffers_start >> caches->line_shift,
              caches->buffers_end >> caches->line_shift);
}
