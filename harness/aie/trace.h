/* An AI Engine trace: for each trace unit, the cycles in which each of its events was active. */
#pragma once

#include "harness/aie/words.h"

enum aie_unit { AIE_CORE, AIE_MEMORY, AIE_SHIM, AIE_MEMORY_TILE, AIE_UNIT_COUNT }; /* as in a packet's header */

enum { AIE_SLOTS = 8, AIE_SPAN_LIMIT = 1 << 23, AIE_STREAM_LIMIT = 4096 };

#define AIE_BEGIN_EVENT "INSTR_EVENT_0"
#define AIE_END_EVENT "INSTR_EVENT_1"
#define AIE_STILL_ACTIVE UINT64_MAX

/* Instant events of our own, which keep in an export what only the raw trace showed. */
#define AIE_RESTART_MARK "trace_restart"
#define AIE_OVERFLOW_MARK "trace_overflow"
#define AIE_INFERRED_MARK "trace_names_inferred"

struct aie_span {
    uint64_t begin, end;
};

struct aie_track {
    const char *name; /* NULL until a raw trace is named */
    unsigned slot;
    struct aie_span *spans; /* in order */
    size_t count;
};

/* Each has a clock of its own. */
struct aie_stream {
    enum aie_unit unit;
    int row, column; /* -1 if the file names no tile */
    int pid;
    struct aie_track *tracks;
    size_t track_count;
    uint64_t *restarts; /* where the unit began anew, so that an unknown time is missing */
    size_t restart_count;
    bool inferred; /* the two events that bound an invocation were told by their pattern */
};

struct aie_trace {
    struct aie_stream *streams;
    size_t count;
    bool full; /* the buffer ended before the trace did */
};

const char *aie_unit_name(enum aie_unit unit);
/* As mlir-aie writes it: "core_trace for tile2,1", the row first. */
const char *aie_stream_name(struct arena *arena, const struct aie_stream *stream);
/* The first track of that name on which anything happened, or NULL. */
const struct aie_track *aie_find_track(const struct aie_stream *stream, const char *name);

/* The readers fail with ERR_INPUT. */

/* raw.c: the content of a trace buffer. Its tracks have no names yet: see names.h. */
bool aie_trace_decode(struct arena *arena, struct aie_trace *trace, const struct words *words, struct error *err);
/* perfetto.c */
bool aie_perfetto_parse(struct arena *arena, struct aie_trace *trace, const char *data, size_t length,
                        const char *origin, struct error *err);
/* export.c */
char *aie_perfetto_format(struct arena *arena, const struct aie_trace *trace);
