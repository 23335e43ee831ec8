/* A trace as Perfetto JSON, in the form that perfetto.c reads. */
#include "base/json.h"
#include "harness/aie/trace.h"

#include <inttypes.h>

static const char *quoted(struct arena *arena, const char *text) {
    return json_literal(arena, json_own(arena, json_text(text)));
}

/* Edge 2n of a track is the beginning of its span n, and 2n + 1 the end. */
static uint64_t edge_time(const struct aie_track *track, size_t edge) {
    if (edge >= 2 * track->count) return AIE_STILL_ACTIVE;
    return edge % 2 ? track->spans[edge / 2].end : track->spans[edge / 2].begin;
}

/* In order of time, and ends before beginnings: mlir-aie's own tools go by the order in the file. */
static void format_edges(struct arena *arena, struct text *text, const struct aie_stream *stream) {
    size_t *edges = arena_alloc(arena, stream->track_count, sizeof *edges);
    const char **names = arena_alloc(arena, stream->track_count, sizeof *names);
    for (size_t i = 0; i < stream->track_count; i++) names[i] = quoted(arena, stream->tracks[i].name);
    for (;;) {
        size_t next = 0;
        uint64_t time = AIE_STILL_ACTIVE;
        for (size_t i = 0; i < stream->track_count; i++) {
            if (edges[i] % 2 && edge_time(&stream->tracks[i], edges[i]) == AIE_STILL_ACTIVE) edges[i]++;
            uint64_t own = edge_time(&stream->tracks[i], edges[i]);
            if (own > time || (own == time && edges[i] % 2 <= edges[next] % 2)) continue;
            next = i;
            time = own;
        }
        if (time == AIE_STILL_ACTIVE) return;
        text_printf(text,
                    ",\n{\"name\": %s, \"ts\": %" PRIu64 ", \"ph\": \"%c\", \"pid\": %d, \"tid\": %u, \"args\": {}}",
                    names[next], time, edges[next] % 2 ? 'E' : 'B', stream->pid, stream->tracks[next].slot);
        edges[next]++;
    }
}

static void format_mark(struct text *text, const char *name, const struct aie_stream *stream, uint64_t time) {
    text_printf(text,
                ",\n{\"name\": \"%s\", \"ts\": %" PRIu64
                ", \"ph\": \"i\", \"s\": \"p\", \"pid\": %d, \"tid\": 0, \"args\": {}}",
                name, time, stream->pid);
}

static void format_names(struct arena *arena, struct text *text, const struct aie_stream *stream) {
    text_printf(text, "{\"name\": \"process_name\", \"ph\": \"M\", \"pid\": %d, \"args\": {\"name\": \"%s\"}}",
                stream->pid, aie_stream_name(arena, stream));
    for (size_t i = 0; i < stream->track_count; i++)
        text_printf(text,
                    ",\n{\"name\": \"thread_name\", \"ph\": \"M\", \"pid\": %d, \"tid\": %u, \"args\": {\"name\": %s}}",
                    stream->pid, stream->tracks[i].slot, quoted(arena, stream->tracks[i].name));
}

char *aie_perfetto_format(struct arena *arena, const struct aie_trace *trace) {
    struct text text = {0};
    text_printf(&text, "[");
    for (size_t i = 0; i < trace->count; i++) {
        if (i) text_printf(&text, ",\n");
        format_names(arena, &text, &trace->streams[i]);
    }
    for (size_t i = 0; i < trace->count; i++) {
        const struct aie_stream *stream = &trace->streams[i];
        if (!i && trace->full) format_mark(&text, AIE_OVERFLOW_MARK, stream, 0);
        if (stream->inferred) format_mark(&text, AIE_INFERRED_MARK, stream, 0);
        for (size_t j = 0; j < stream->restart_count; j++)
            format_mark(&text, AIE_RESTART_MARK, stream, stream->restarts[j]);
        format_edges(arena, &text, stream);
    }
    text_printf(&text, "]\n");
    return text_finish(&text, arena);
}
