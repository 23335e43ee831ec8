/* A trace buffer: packets of a header and seven words, from all units in turn, then zeros. A packet's length of
 * zeros ends a segment, and another may follow. */
#include "base/map.h"
#include "harness/aie/frames.h"

enum { PACKET_WORDS = 8 };

static const uint32_t PADDING = 0xa5a5a5a5, FILLERS = 0xfefefefe;
static const uint32_t HEADER_ZEROS = 0x7000cfe0, HEADER_SOURCE = 0x0fff3000;

struct demultiplexer {
    struct arena *arena;
    struct map by_source;
    struct frame_decoder *decoders[AIE_STREAM_LIMIT];
    size_t count, span_count;
};

static bool find_decoder(struct demultiplexer *all, struct frame_decoder **decoder, uint32_t header,
                         struct error *err) {
    if (!__builtin_parity(header) || header & HEADER_ZEROS)
        return fail(err, ERR_INPUT, "%08x is not the header of a trace packet; one is due every eight words", header);
    char source[16];
    snprintf(source, sizeof source, "%x", header & HEADER_SOURCE);
    *decoder = map_get(&all->by_source, source);
    if (*decoder) return true;
    if (all->count == AIE_STREAM_LIMIT) return fail(err, ERR_INPUT, "more than %d units are traced", AIE_STREAM_LIMIT);
    *decoder = all->decoders[all->count++] = arena_alloc(all->arena, 1, sizeof **decoder);
    **decoder = frames_open(all->arena, (enum aie_unit)(header >> 12 & 3), (int)(header >> 16 & 0x1f),
                            (int)(header >> 21 & 0x7f), &all->span_count);
    map_put(all->arena, &all->by_source, source, *decoder);
    return true;
}

/* Zeros that run on past the packet are the buffer's, and would read as events. */
static size_t packet_end(const struct words *words, size_t header) {
    size_t end = header + PACKET_WORDS < words->count ? header + PACKET_WORDS : words->count;
    if (end == words->count || !words->items[end])
        while (!words->items[end - 1]) end--;
    return end;
}

static bool take_packet(struct frame_decoder *decoder, const struct words *words, size_t header, size_t end,
                        struct error *err) {
    for (size_t at = header + 1; at < end; at++)
        for (int shift = 24; words->items[at] != PADDING && shift >= 0; shift -= 8)
            if (!frames_take(decoder, (uint8_t)(words->items[at] >> shift), err)) return words_fail_at(err, words, at);
    return true;
}

bool aie_trace_decode(struct arena *arena, struct aie_trace *trace, const struct words *words, struct error *err) {
    struct demultiplexer *all = arena_alloc(arena, 1, sizeof *all);
    *trace = (struct aie_trace){0};
    all->arena = arena;
    for (size_t at = 0, zeros = 0, segment = 0; at < words->count; at++) {
        struct frame_decoder *decoder = NULL;
        zeros = words->items[at] ? 0 : zeros + 1;
        segment += zeros == PACKET_WORDS;
        if (!words->items[at] || words->items[at] == PADDING) continue;
        if (!find_decoder(all, &decoder, words->items[at], err)) return words_fail_at(err, words, at);
        /* A frame that its segment cut short does not go on in the next. */
        if (decoder->segment != segment) decoder->frame_length = 0;
        decoder->segment = segment;
        size_t end = packet_end(words, at);
        if (!take_packet(decoder, words, at, end, err)) return false;
        /* A unit that is stopped in time says so, and fills up its last packet. */
        trace->full = at + PACKET_WORDS >= words->count && !decoder->stopped && words->items[end - 1] != FILLERS;
        at = end - 1;
    }
    if (!all->count) {
        error_set(err, ERR_INPUT, "%s holds no trace packet", words->origin);
        return fail_hint(err, "see that the design enables tracing, and into which of its buffers it writes");
    }
    for (size_t i = 0; i < all->count; i++) {
        all->decoders[i]->stream.pid = (int)i;
        *ARENA_PUSH(arena, trace->streams, trace->count) = all->decoders[i]->stream;
    }
    return true;
}
