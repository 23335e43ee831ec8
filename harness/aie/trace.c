#include "harness/aie/trace.h"

const char *aie_unit_name(enum aie_unit unit) {
    static const char *const names[AIE_UNIT_COUNT] = {"core", "mem", "shim", "memtile"};
    return names[unit];
}

const char *aie_stream_name(struct arena *arena, const struct aie_stream *stream) {
    if (stream->row < 0) return arena_printf(arena, "%s_trace of pid %d", aie_unit_name(stream->unit), stream->pid);
    return arena_printf(arena, "%s_trace for tile%d,%d", aie_unit_name(stream->unit), stream->row, stream->column);
}

const struct aie_track *aie_find_track(const struct aie_stream *stream, const char *name) {
    for (size_t i = 0; i < stream->track_count; i++)
        if (stream->tracks[i].count && text_equal(stream->tracks[i].name, name)) return &stream->tracks[i];
    return NULL;
}
