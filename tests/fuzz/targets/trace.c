/* AI Engine traces and designs. A trace gives the same summary once it is exported and read again. */
#include "harness/aie/trace.h"
#include "harness/aie/analysis.h"
#include "tests/fuzz/fuzz.h"

/* A few bytes can repeat an event a thousand times, and exporting millions only slows the search. */
enum { MOST_EXPORTED_SPANS = 3000 };

static size_t count_spans(const struct aie_trace *trace) {
    size_t count = 0;
    for (size_t i = 0; i < trace->count; i++)
        for (size_t j = 0; j < trace->streams[i].track_count; j++) count += trace->streams[i].tracks[j].count;
    return count;
}

static json_t *analyse(struct arena *arena, const struct aie_trace *trace, const struct aie_stream *core) {
    struct case_result result = {0};
    struct error err = {0};
    if (!aie_analyse(arena, &result, trace, core, &(struct aie_kernel){0}, &err)) fuzz_refused(&err, ERR_FAILED);
    require(!result.metric_count || result.metrics->value >= 1);
    const char *name = NULL;
    json_t *event = NULL;
    json_object_foreach(json_object_get(result.aie, "events"), name, event) {
        require(json_get_number(event, "cycles") >= 0);
        require(!(json_get_number(event, "in_kernel") > json_get_number(event, "cycles")));
    }
    aie_describe(arena, result.aie);
    return result.aie;
}

static bool read_trace(struct arena *arena, const char *data, size_t length, const char *events) {
    struct aie_trace trace, again;
    struct error err = {0};
    if (!aie_trace_parse(arena, &trace, data, length, "t", NULL, events, &err)) return fuzz_refused(&err, ERR_INPUT);
    if (!trace.count || count_spans(&trace) > MOST_EXPORTED_SPANS) return true;
    const char *exported = aie_perfetto_format(arena, &trace);
    require_ok(aie_perfetto_parse(arena, &again, exported, strlen(exported), "t", &err), &err);
    require(again.count == trace.count);
    for (size_t i = 0; i < trace.count; i++) {
        if (trace.streams[i].unit != AIE_CORE) continue;
        require_same(json_format(arena, analyse(arena, &trace, &trace.streams[i])),
                     json_format(arena, analyse(arena, &again, &again.streams[i])));
    }
    return true;
}

static bool read_design(struct arena *arena, const char *data, size_t length) {
    struct aie_design design;
    struct error err = {0};
    if (!aie_design_parse(arena, &design, data, length, "d", &err)) return fuzz_refused(&err, ERR_INPUT);
    struct aie_track tracks[AIE_SLOTS] = {{0}};
    const struct aie_selection *first = design.selections;
    struct aie_stream stream = {first->unit, first->row, first->column, .tracks = tracks, .track_count = AIE_SLOTS};
    require_ok(aie_name_from_design(arena, &(struct aie_trace){&stream, .count = 1}, &design, &err), &err);
    for (size_t i = 0; i < AIE_SLOTS; i++) require(tracks[i].name);
    return true;
}

bool fuzz_trace(struct arena *arena, const char *data, size_t length) {
    return read_trace(arena, data, length, NULL) || read_trace(arena, data, length, "event0,event1") ||
           read_design(arena, data, length);
}
