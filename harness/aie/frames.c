#include "harness/aie/frames.h"

enum frame_type { ONE_EVENT, SEVERAL_EVENTS, REPEAT, START, STOP, FILLER, SYNC };

/* A frame is told by the leading bits of its first byte. Its number, a delta or a count, is in its lowest bits, and
 * its slot or mask of slots above that. */
static const struct frame_form {
    uint8_t mask, bits;
    enum frame_type type;
    unsigned length, number_bits;
} forms[] = {
    {0x80, 0x00, ONE_EVENT, 1, 4},      {0xe0, 0x80, ONE_EVENT, 2, 10},      {0xe0, 0xa0, ONE_EVENT, 3, 18},
    {0xf0, 0xc0, SEVERAL_EVENTS, 2, 4}, {0xfc, 0xd0, SEVERAL_EVENTS, 3, 10}, {0xfc, 0xd4, SEVERAL_EVENTS, 4, 18},
    {0xf0, 0xe0, REPEAT, 1, 4},         {0xfc, 0xd8, REPEAT, 2, 10},         {0xfc, 0xdc, STOP, 4, 0},
    {0xfb, 0xf0, START, 8, 0},          {0xff, 0xfe, FILLER, 1, 0},          {0xff, 0xff, SYNC, 1, 0},
};

/* A sync frame says that the widest delta has wrapped around. */
static const uint64_t SYNC_CYCLES = 1 << 18;

struct frame_decoder frames_open(struct arena *arena, enum aie_unit unit, int row, int column, size_t *span_count) {
    struct aie_track *tracks = arena_alloc(arena, AIE_SLOTS, sizeof *tracks);
    for (unsigned slot = 0; slot < AIE_SLOTS; slot++) tracks[slot].slot = slot;
    struct aie_stream stream = {.unit = unit, .row = row, .column = column, .tracks = tracks, .track_count = AIE_SLOTS};
    return (struct frame_decoder){.arena = arena, .stream = stream, .span_count = span_count};
}

/* After `delta` quiet cycles come the events in `slots`. Without a pause, those that were active stay so. */
static void advance(struct frame_decoder *decoder, unsigned slots, uint64_t delta) {
    delta += decoder->wrapped;
    decoder->wrapped = 0;
    unsigned staying = delta ? 0 : decoder->active & slots;
    for (unsigned slot = 0; slot < AIE_SLOTS; slot++) {
        struct aie_track *track = &decoder->stream.tracks[slot];
        if (staying >> slot & 1) continue;
        if (decoder->active >> slot & 1) track->spans[track->count - 1].end = decoder->clock + 1;
        if (!(slots >> slot & 1)) continue;
        *ARENA_PUSH(decoder->arena, track->spans, track->count) =
            (struct aie_span){decoder->clock + 1 + delta, AIE_STILL_ACTIVE};
        ++*decoder->span_count;
    }
    decoder->clock += 1 + delta;
    decoder->active = slots;
}

static void repeat(struct frame_decoder *decoder, uint32_t count) {
    if (decoder->last == LAST_SYNC)
        decoder->wrapped += count * SYNC_CYCLES;
    else if (!decoder->last_delta || !decoder->active)
        decoder->clock += (uint64_t)count * (1 + decoder->last_delta);
    else
        while (count--) advance(decoder, decoder->active, decoder->last_delta);
}

static void start(struct frame_decoder *decoder) {
    struct aie_stream *stream = &decoder->stream;
    if (decoder->clock) *ARENA_PUSH(decoder->arena, stream->restarts, stream->restart_count) = decoder->clock;
    /* Whatever was active has no known end. */
    decoder->active = decoder->last_delta = 0;
    decoder->last = LAST_NOTHING;
    decoder->stopped = false;
}

static void apply(struct frame_decoder *decoder, const struct frame_form *form) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < form->length; i++) bits = bits << 8 | decoder->frame[i];
    uint32_t number = (uint32_t)(bits & ((1U << form->number_bits) - 1));
    unsigned above = (unsigned)(bits >> form->number_bits);
    switch (form->type) {
    case ONE_EVENT:
    case SEVERAL_EVENTS:
        advance(decoder, form->type == ONE_EVENT ? 1U << (above & 7) : above & 0xff, number);
        decoder->stopped = false;
        decoder->last = LAST_EVENTS;
        decoder->last_delta = number;
        break;
    case REPEAT: repeat(decoder, number); break;
    case START: start(decoder); break;
    case STOP: decoder->stopped = true; break;
    case FILLER: break;
    case SYNC:
        decoder->wrapped += SYNC_CYCLES;
        decoder->last = LAST_SYNC;
        break;
    }
}

bool frames_take(struct frame_decoder *decoder, uint8_t byte, struct error *err) {
    decoder->frame[decoder->frame_length++] = byte;
    const struct frame_form *form = forms;
    while (form < forms + ARRAY_LEN(forms) && (decoder->frame[0] & form->mask) != form->bits) form++;
    if (form == forms + ARRAY_LEN(forms))
        return fail(err, ERR_INPUT, "no frame starts with %02x in event-time mode, the only mode that counts cycles",
                    byte);
    if (decoder->frame_length < form->length) return true;
    decoder->frame_length = 0;
    apply(decoder, form);
    return *decoder->span_count <= AIE_SPAN_LIMIT ||
           fail(err, ERR_INPUT, "the trace has more than %d events", AIE_SPAN_LIMIT);
}
