/* The frames in which one trace unit, in event-time mode, tells what happened. */
#pragma once

#include "harness/aie/trace.h"

/* Takes a unit's bytes one by one, since a frame may continue in a later packet. */
struct frame_decoder {
    struct arena *arena;
    struct aie_stream stream;
    size_t *span_count; /* shared by all units of a trace */
    uint8_t frame[8];
    unsigned frame_length;
    uint64_t clock, wrapped;
    unsigned active; /* a bit for each slot */
    enum { LAST_NOTHING, LAST_EVENTS, LAST_SYNC } last;
    uint32_t last_delta;
    bool stopped;   /* and has told of no event since */
    size_t segment; /* of the buffer, that its last packet lay in */
};

struct frame_decoder frames_open(struct arena *arena, enum aie_unit unit, int row, int column, size_t *span_count);
bool frames_take(struct frame_decoder *decoder, uint8_t byte, struct error *err);
