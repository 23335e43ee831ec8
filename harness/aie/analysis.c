#include "harness/aie/analysis.h"

#include "base/file.h"

static bool name_events(struct arena *arena, struct aie_trace *trace, const char *design_file, const char *events,
                        struct error *err) {
    struct aie_design design;
    char *data = NULL;
    size_t length = 0;
    if (design_file)
        return file_read(arena, &data, &length, design_file, AIE_FILE_LIMIT, err) &&
               aie_design_parse(arena, &design, data, length, design_file, err) &&
               aie_name_from_design(arena, trace, &design, err);
    if (events) return aie_name_from_list(arena, trace, events, err);
    return aie_name_by_inference(arena, trace, err) ||
           fail_hint(err, "name them with --design insts.bin, or with --events");
}

bool aie_trace_parse(struct arena *arena, struct aie_trace *trace, const char *data, size_t length, const char *origin,
                     const char *design, const char *events, struct error *err) {
    struct words words;
    char first = *aie_text_start(data);
    if ((first == '[' || first == '{') && !memchr(data, 0, length))
        return aie_perfetto_parse(arena, trace, data, length, origin, err);
    return words_parse(arena, &words, data, length, origin, err) && aie_trace_decode(arena, trace, &words, err) &&
           (name_events(arena, trace, design, events, err) || fail_context(err, "%s", origin));
}

bool aie_analyse(struct arena *arena, struct case_result *result, const struct aie_trace *trace,
                 const struct aie_stream *core, const struct aie_kernel *kernel, struct error *err) {
    struct aie_summary summary = aie_summarise(arena, trace, core, kernel->invocations);
    json_t *table = NULL;
    result->aie = summary.description;
    strings_extend(arena, &result->notes, summary.warnings);
    if (!summary.count) {
        error_set(err, ERR_FAILED, "%s has no whole invocation", aie_stream_name(arena, core));
        return fail_hint(err, "the kernel must call event0() and then event1(), and both must be traced");
    }
    struct metric_def def = {"cycles", "cycles", .role = METRIC_DECIDES};
    double cycles = case_add_metric(arena, result, def, summary.cycles, summary.count)->value;
    if (!aie_work_is_declared(&kernel->work)) return true;
    if (!aie_efficiency(arena, &table, &kernel->work, kernel->device, cycles, err)) return false;
    json_object_set(result->aie, "efficiency", table);
    return true;
}
