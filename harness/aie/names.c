#include "harness/aie/trace.h"

#include <ctype.h>

enum { FIRST_DMA_CODE = 19, FIRST_PORT_CODE = 74, PORTS = 8, LAST_COLUMN = 127 };

/* The codes that AIE-ML and its successor share. */
static const char *const core_events[] = {
    [0] = "NONE",
    [1] = "TRUE",
    [22] = "GROUP_STALL",
    [23] = "MEMORY_STALL",
    [24] = "STREAM_STALL",
    [25] = "CASCADE_STALL",
    [26] = "LOCK_STALL",
    [27] = "DEBUG_HALTED",
    [28] = "ACTIVE",
    [29] = "DISABLED",
    [33] = AIE_BEGIN_EVENT,
    [34] = AIE_END_EVENT,
    [35] = "INSTR_CALL",
    [36] = "INSTR_RETURN",
    [37] = "INSTR_VECTOR",
    [38] = "INSTR_LOAD",
    [39] = "INSTR_STORE",
    [40] = "INSTR_STREAM_GET",
    [41] = "INSTR_STREAM_PUT",
    [42] = "INSTR_CASCADE_GET",
    [43] = "INSTR_CASCADE_PUT",
    [44] = "INSTR_LOCK_ACQUIRE_REQ",
    [45] = "INSTR_LOCK_RELEASE_REQ",
};

static const char *core_event(struct arena *arena, unsigned code) {
    static const char *const states[] = {"IDLE", "RUNNING", "STALLED", "TLAST"};
    unsigned port_code = code - FIRST_PORT_CODE;
    if (port_code < 4 * PORTS) return arena_printf(arena, "PORT_%s_%u", states[port_code % 4], port_code / 4);
    return code < ARRAY_LEN(core_events) ? core_events[code] : NULL;
}

static const char *memory_event(struct arena *arena, unsigned code) {
    static const char *const channels[] = {"S2MM_0", "S2MM_1", "MM2S_0", "MM2S_1"};
    static const char *const states[][2] = {
        {"START_TASK", "START_TASK"},
        {"FINISHED_BD", "FINISHED_BD"},
        {"FINISHED_TASK", "FINISHED_TASK"},
        {"STALLED_LOCK", "STALLED_LOCK"},
        {"STREAM_STARVATION", "STREAM_BACKPRESSURE"},
        {"MEMORY_BACKPRESSURE", "MEMORY_STARVATION"},
    };
    unsigned dma_code = code - FIRST_DMA_CODE, channel = dma_code % 4;
    if (dma_code / 4 >= ARRAY_LEN(states)) return code ? NULL : core_events[0];
    return arena_printf(arena, "DMA_%s_%s", channels[channel], states[dma_code / 4][channel / 2]);
}

static bool same_letters(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_ ");
        b += strspn(b, "_ ");
        if (!*a || toupper((unsigned char)*a) != toupper((unsigned char)*b)) return !*a && !*b;
    }
}

char *aie_event_spelling(struct arena *arena, const char *name) {
    SCRATCH_ARENA(scratch);
    for (unsigned code = 0; code < FIRST_PORT_CODE + 4 * PORTS; code++) {
        const char *known = core_event(&scratch, code);
        if (known && (same_letters(name, known) ||
                      (text_starts(known, "INSTR_") && same_letters(name, known + strlen("INSTR_")))))
            name = known;
    }
    return text_clean(arena, name);
}

static void name_by_slot(struct arena *arena, struct aie_trace *trace) {
    for (size_t i = 0; i < trace->count; i++)
        for (unsigned slot = 0; slot < AIE_SLOTS; slot++)
            trace->streams[i].tracks[slot].name = arena_printf(arena, "SLOT_%u", slot);
}

bool aie_name_from_list(struct arena *arena, struct aie_trace *trace, const char *list, struct error *err) {
    struct strings names = {0};
    for (char *rest = arena_strdup(arena, list); rest;)
        strings_push(arena, &names, aie_event_spelling(arena, text_trim(strsep(&rest, ","))));
    if (names.count > AIE_SLOTS) return fail(err, ERR_INPUT, "%zu events are named, but a tile has eight", names.count);
    if (!strings_contain(names, AIE_BEGIN_EVENT) || !strings_contain(names, AIE_END_EVENT))
        return fail(err, ERR_INPUT, "the events must include " AIE_BEGIN_EVENT " and " AIE_END_EVENT);
    name_by_slot(arena, trace);
    for (size_t i = 0; i < trace->count; i++)
        for (size_t slot = 0; trace->streams[i].unit == AIE_CORE && slot < names.count; slot++)
            if (*names.items[slot]) trace->streams[i].tracks[slot].name = names.items[slot];
    return true;
}

/* The driver chooses the column at which a design starts. */
static bool fits_at(const struct aie_trace *trace, const struct aie_design *design, int shift) {
    for (const struct aie_stream *stream = trace->streams; stream < trace->streams + trace->count; stream++)
        if (!aie_design_find(design, stream->unit, stream->row, stream->column - shift)) return false;
    return true;
}

bool aie_name_from_design(struct arena *arena, struct aie_trace *trace, const struct aie_design *design,
                          struct error *err) {
    int shift = 0;
    while (!fits_at(trace, design, shift))
        if (++shift > LAST_COLUMN) return fail(err, ERR_INPUT, "the trace has tiles that the design does not trace");
    for (struct aie_stream *stream = trace->streams; stream < trace->streams + trace->count; stream++) {
        const uint8_t *codes = aie_design_find(design, stream->unit, stream->row, stream->column - shift)->codes;
        for (unsigned slot = 0; slot < AIE_SLOTS; slot++) {
            const char *known = stream->unit == AIE_CORE     ? core_event(arena, codes[slot])
                                : stream->unit == AIE_MEMORY ? memory_event(arena, codes[slot])
                                                             : NULL;
            stream->tracks[slot].name = known ? known : arena_printf(arena, "CODE_%u", codes[slot]);
        }
    }
    return true;
}

/* An instruction's event lasts one cycle. */
static bool is_pulses(const struct aie_track *track) {
    for (const struct aie_span *span = track->spans; span < track->spans + track->count; span++)
        if (span->end != span->begin + 1 && span->end != AIE_STILL_ACTIVE) return false;
    return true;
}

/* Only a full buffer excuses a last beginning without an end. */
static bool take_turns(const struct aie_track *begin, const struct aie_track *end, bool full) {
    if (!end->count || (begin->count != end->count && !(full && begin->count == end->count + 1))) return false;
    for (size_t i = 0; i < end->count; i++)
        if (end->spans[i].begin <= begin->spans[i].begin ||
            (i + 1 < begin->count && begin->spans[i + 1].begin <= end->spans[i].begin))
            return false;
    return is_pulses(begin) && is_pulses(end);
}

static bool infer(struct arena *arena, struct aie_stream *stream, bool full, struct error *err) {
    struct strings pairs = {0};
    struct aie_track *tracks = stream->tracks, *begin = NULL, *end = NULL;
    for (unsigned i = 0; i < AIE_SLOTS; i++)
        for (unsigned j = 0; j < AIE_SLOTS; j++) {
            if (!take_turns(&tracks[i], &tracks[j], full)) continue;
            strings_printf(arena, &pairs, "%u and %u", i, j);
            begin = &tracks[i];
            end = &tracks[j];
        }
    if (pairs.count > 1)
        return fail(err, ERR_INPUT,
                    "a raw trace has no event names, and in %s an invocation could lie between slots %s",
                    aie_stream_name(arena, stream), strings_join(arena, pairs, ", or "));
    /* Any two events that happen once take turns, so one turn counts only in mlir-aie's default slots. */
    if (!begin || (end->count == 1 && (begin->slot != 0 || end->slot != 1))) return true;
    begin->name = AIE_BEGIN_EVENT;
    end->name = AIE_END_EVENT;
    stream->inferred = true;
    return true;
}

bool aie_name_by_inference(struct arena *arena, struct aie_trace *trace, struct error *err) {
    bool found = false;
    name_by_slot(arena, trace);
    for (struct aie_stream *stream = trace->streams; stream < trace->streams + trace->count; stream++) {
        if (stream->unit == AIE_CORE && !infer(arena, stream, trace->full, err)) return false;
        found |= stream->inferred;
    }
    return found ||
           fail(err, ERR_INPUT,
                "a raw trace has no event names, and no two slots of a core take turns as event0 and event1 do");
}
