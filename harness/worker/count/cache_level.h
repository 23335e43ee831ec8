/* One cache that replaces its least recently used line. Nearly all the time of counting goes here, so it is inline, and
 * uses vectors, which spare the host a guess at where in its set a line is. */
#pragma once

#include <immintrin.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GROUP_WAYS = 16, NARROW_WAYS = 4 };

/* A part of a set. It holds lines from the most recently used to the least, by the low bits of their numbers; 0 is
 * none.
 */
struct way_group {
    _Alignas(64) uint32_t lines[GROUP_WAYS];
};

/* The first groups of all sets come first, and so on. A large cache is mostly empty, and then takes little memory. */
struct cache_level {
    struct way_group *groups;
    uint64_t set_mask;
    unsigned ways;
};

static inline uint32_t *cache_way(const struct cache_level *level, uint64_t line, size_t way) {
    return &level->groups[way / GROUP_WAYS * (level->set_mask + 1) + (line & level->set_mask)].lines[way % GROUP_WAYS];
}

/* In both, each of the group's first `ways` takes the line of the one before it, and the first takes `incoming`. That
 * ends at the way which held `line`. They tell whether one did. */
__attribute__((target("avx512f,bmi"))) static inline bool shift_wide(uint32_t *lines, unsigned ways, uint32_t line,
                                                                     uint32_t incoming) {
    __m512i held = _mm512_load_si512(lines);
    unsigned found = _mm512_cmpeq_epi32_mask(held, _mm512_set1_epi32((int)line));
    __mmask16 moved = (__mmask16)_blsmsk_u32(found | 1U << (ways - 1));
    _mm512_store_si512(lines, _mm512_mask_alignr_epi32(held, moved, held, _mm512_set1_epi32((int)incoming), 15));
    return found;
}

static inline bool shift_narrow(uint32_t *lines, unsigned ways, uint32_t line, uint32_t incoming) {
    __m128i wanted = _mm_set1_epi32((int)line), carried = _mm_cvtsi32_si128((int)incoming), found = _mm_setzero_si128();
    for (__m128i *part = (__m128i *)lines; (uint32_t *)part < lines + ways; part++) {
        __m128i held = *part, moved = _mm_or_si128(_mm_slli_si128(held, 4), carried);
        __m128i so_far = _mm_cmpeq_epi32(held, wanted);
        so_far = _mm_or_si128(so_far, _mm_slli_si128(so_far, 4));
        so_far = _mm_or_si128(so_far, _mm_slli_si128(so_far, 8));
        __m128i stays = _mm_or_si128(found, _mm_slli_si128(so_far, 4));
        *part = _mm_or_si128(_mm_and_si128(stays, held), _mm_andnot_si128(stays, moved));
        found = _mm_or_si128(found, _mm_shuffle_epi32(so_far, 0xff));
        carried = _mm_srli_si128(held, 12);
    }
    if (ways % NARROW_WAYS) lines[ways] = 0;
    return _mm_cvtsi128_si32(found);
}

/* Makes the line its set's most recent, and tells whether it was there. `is_wide` needs AVX-512. */
static inline bool cache_use(const struct cache_level *level, uint64_t line, bool is_wide) {
    uint32_t *lines = cache_way(level, line, 0), incoming = (uint32_t)line;
    unsigned ways = level->ways;
    for (; __builtin_expect(ways > GROUP_WAYS, 0); ways -= GROUP_WAYS, lines += (level->set_mask + 1) * GROUP_WAYS) {
        uint32_t last = lines[GROUP_WAYS - 1];
        bool is_found = is_wide ? shift_wide(lines, GROUP_WAYS, (uint32_t)line, incoming)
                                : shift_narrow(lines, GROUP_WAYS, (uint32_t)line, incoming);
        if (!last || is_found) return is_found;
        incoming = last;
    }
    return is_wide ? shift_wide(lines, ways, (uint32_t)line, incoming)
                   : shift_narrow(lines, ways, (uint32_t)line, incoming);
}
