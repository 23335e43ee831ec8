/* Chrome's trace format as mlir-aie writes it: a process for each unit, a thread for each slot, and cycles as `ts`. */
#include "base/json.h"
#include "base/map.h"
#include "harness/aie/trace.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

enum { TRACK_LIMIT = 64 };

static const double LAST_CYCLE = 0x1p53;

struct reader {
    struct arena *arena;
    struct aie_trace *trace; /* with room for AIE_STREAM_LIMIT streams */
    const char *origin;
    size_t events;
    struct map by_pid;
    struct map names; /* as written -> as we spell it */
};

/* A member that is absent counts as 0, unless it is `needed`. */
static bool read_whole(uint64_t *number, const json_t *event, const char *key, bool needed, double most,
                       struct error *err) {
    const json_t *member = json_object_get(event, key);
    double value = json_number_value(member);
    if (((member || needed) && !json_is_number(member)) || value < 0 || value > most ||
        (double)(uint64_t)value != value)
        return fail(err, ERR_INPUT, "\"%s\" must be a whole number from 0 to %.0f", key, most);
    *number = (uint64_t)value;
    return true;
}

static bool find_stream(struct reader *reader, struct aie_stream **stream, const json_t *event, struct error *err) {
    uint64_t pid = 0;
    char key[24];
    if (!read_whole(&pid, event, "pid", false, INT_MAX, err)) return false;
    snprintf(key, sizeof key, "%" PRIu64, pid);
    *stream = map_get(&reader->by_pid, key);
    if (*stream) return true;
    if (reader->trace->count == AIE_STREAM_LIMIT)
        return fail(err, ERR_INPUT, "more than %d processes", AIE_STREAM_LIMIT);
    *stream = &reader->trace->streams[reader->trace->count++];
    **stream = (struct aie_stream){.unit = AIE_CORE, .row = -1, .column = -1, .pid = (int)pid};
    map_put(reader->arena, &reader->by_pid, key, *stream);
    return true;
}

static bool find_track(struct reader *reader, struct aie_track **track, struct aie_stream *stream, const json_t *event,
                       const char *written, struct error *err) {
    uint64_t slot = 0;
    if (!written) written = "";
    if (!read_whole(&slot, event, "tid", false, INT_MAX, err)) return false;
    char *name = map_get(&reader->names, written);
    if (!name) map_put(reader->arena, &reader->names, written, name = aie_event_spelling(reader->arena, written));
    if (!*name) return fail(err, ERR_INPUT, "it has no name");
    for (size_t i = 0; i < stream->track_count; i++) {
        *track = &stream->tracks[i];
        if ((*track)->slot == slot && text_equal((*track)->name, name)) return true;
    }
    if (stream->track_count == TRACK_LIMIT)
        return fail(err, ERR_INPUT, "more than %d kinds of event in one process; a tile has eight", TRACK_LIMIT);
    *track = ARENA_PUSH(reader->arena, stream->tracks, stream->track_count);
    **track = (struct aie_track){.name = name, .slot = (unsigned)slot};
    return true;
}

static void name_stream(struct aie_stream *stream, const char *name) {
    const char *tile = strstr(name, "tile"), *digits = tile ? strpbrk(tile, "0123456789") : NULL;
    for (enum aie_unit unit = 0; unit < AIE_UNIT_COUNT; unit++)
        if (text_starts(name, aie_unit_name(unit))) stream->unit = unit;
    char *comma = NULL;
    long row = digits ? strtol(digits, &comma, 10) : -1,
         column = comma && *comma == ',' ? strtol(comma + 1, NULL, 10) : -1;
    if (row < 0 || row > SHRT_MAX || column < 0 || column > SHRT_MAX) return;
    stream->row = (int)row;
    stream->column = (int)column;
}

static bool read_edge(struct reader *reader, struct aie_track *track, const json_t *event, char phase,
                      struct error *err) {
    uint64_t time = 0, duration = 0;
    if (!read_whole(&time, event, "ts", true, LAST_CYCLE, err) ||
        !read_whole(&duration, event, "dur", false, LAST_CYCLE - (double)time, err))
        return false;
    struct aie_span *last = track->count ? &track->spans[track->count - 1] : NULL;
    if (last && time < (last->end == AIE_STILL_ACTIVE ? last->begin : last->end))
        return fail(err, ERR_INPUT, "%s goes back in time, to cycle %" PRIu64, track->name, time);
    if (phase != 'E')
        *ARENA_PUSH(reader->arena, track->spans, track->count) =
            (struct aie_span){time, phase == 'X' ? time + duration : AIE_STILL_ACTIVE};
    else if (last && last->end == AIE_STILL_ACTIVE)
        last->end = time;
    return true;
}

static bool read_instant(struct reader *reader, const json_t *event, const char *name, struct error *err) {
    struct aie_stream *stream = NULL;
    uint64_t time = 0;
    reader->trace->full |= text_equal(name, AIE_OVERFLOW_MARK);
    if (!text_equal(name, AIE_RESTART_MARK) && !text_equal(name, AIE_INFERRED_MARK)) return true;
    if (!find_stream(reader, &stream, event, err) || !read_whole(&time, event, "ts", true, LAST_CYCLE, err))
        return false;
    stream->inferred |= text_equal(name, AIE_INFERRED_MARK);
    if (!text_equal(name, AIE_RESTART_MARK)) return true;
    if (stream->restart_count && time < stream->restarts[stream->restart_count - 1])
        return fail(err, ERR_INPUT, "%s goes back in time, to cycle %" PRIu64, name, time);
    *ARENA_PUSH(reader->arena, stream->restarts, stream->restart_count) = time;
    return true;
}

static bool read_event(struct reader *reader, const json_t *event, struct error *err) {
    const char *phase = json_get_text(event, "ph"), *name = json_get_text(event, "name");
    const char *label = json_get_text(json_object_get(event, "args"), "name");
    struct aie_stream *stream = NULL;
    struct aie_track *track = NULL;
    if (!phase) return fail(err, ERR_INPUT, "it has no \"ph\", so this is no Perfetto trace");
    if (name && text_equal(phase, "i")) return read_instant(reader, event, name, err);
    if (strlen(phase) != 1 || !strchr("MBEX", *phase)) return true;
    if (!find_stream(reader, &stream, event, err)) return false;
    if (*phase != 'M')
        return find_track(reader, &track, stream, event, name, err) && read_edge(reader, track, event, *phase, err);
    if (!name || !label) return true;
    if (text_equal(name, "process_name")) name_stream(stream, label);
    return !text_equal(name, "thread_name") || find_track(reader, &track, stream, event, label, err);
}

static bool take_event(struct reader *reader, const json_t *event, struct error *err) {
    reader->events++;
    return read_event(reader, event, err) ||
           fail(err, ERR_INPUT, "%s: event %zu: %s", reader->origin, reader->events, err->cause);
}

static bool fail_at(const struct reader *reader, const char *data, const char *at, const char *cause,
                    struct error *err) {
    size_t line = 1;
    for (; data < at; data++) line += *data == '\n';
    return fail(err, ERR_INPUT, "%s:%zu: %s", reader->origin, line, cause);
}

/* mlir-aie's form, one event at a time: as a tree, a trace takes more than ten times its size. */
static bool read_list(struct reader *reader, const char *data, const char *end, struct error *err) {
    const char *at = aie_text_start(data);
    if (*aie_text_start(at + 1) == ']') return true;
    do {
        json_error_t problem;
        at++;
        json_t *event = json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
        at += problem.position;
        bool ok = event ? take_event(reader, event, err)
                        : fail_at(reader, data, at, text_clean(reader->arena, problem.text), err);
        json_decref(event);
        if (!ok) return false;
        at = aie_text_start(at);
    } while (*at == ',');
    return (*at == ']' && !*aie_text_start(at + 1)) ||
           fail_at(reader, data, at, "a comma is due here, or the ] that ends the file", err);
}

static bool read_object(struct reader *reader, const char *data, size_t length, struct error *err) {
    SCRATCH_ARENA(scratch);
    json_t *root = NULL;
    bool ok = json_parse_foreign(&scratch, &root, data, length, reader->origin, err);
    const json_t *events = json_object_get(root, "traceEvents");
    for (size_t i = 0; ok && i < json_array_size(events); i++) ok = take_event(reader, json_array_get(events, i), err);
    return ok;
}

bool aie_perfetto_parse(struct arena *arena, struct aie_trace *trace, const char *data, size_t length,
                        const char *origin, struct error *err) {
    struct reader reader = {arena, trace, .origin = origin};
    *trace = (struct aie_trace){.streams = arena_alloc(arena, AIE_STREAM_LIMIT, sizeof *trace->streams)};
    if (*aie_text_start(data) == '[' ? !read_list(&reader, data, data + length, err)
                                     : !read_object(&reader, data, length, err))
        return false;
    return reader.events || fail(err, ERR_INPUT, "%s holds no list of trace events", origin);
}
