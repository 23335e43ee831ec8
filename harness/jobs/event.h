/* What a job tells while it runs. reporters/display.h shows events, and an agent sends them home. */
#pragma once

#include "results/runfile/run.h"

enum event_kind {
    EVENT_PROGRESS, /* `text` says what is happening now; NULL if nothing is */
    EVENT_TEXT,     /* `text` is whole lines of the result, without the last newline */
    EVENT_WARNING,  /* the same for a remark, which belongs on standard error */
    EVENT_TABLE,    /* a run or a ranking's group begins, with the cases and columns below */
    EVENT_CASE,     /* `result` has finished */
    EVENT_RUN,      /* `run` has ended, and `text` is its file */
    EVENT_JOB_END,  /* what was held back for the sake of other machines can be shown */
    EVENT_IDLE,     /* nothing is being timed on this machine, so it may upload */
};

/* All that it points to lasts only for the call. */
struct event {
    enum event_kind kind;
    const char *text;
    const struct case_result *result;
    const struct run *run;
    /* For a table. Its `text` is the heading of the comparisons' column, or NULL. */
    struct strings ids;
    bool has_flops, has_bytes, has_baseline, has_ranks;
};

/* A sink serves one thread, but any thread may give it a warning while no progress is shown. */
struct event_sink {
    void (*emit)(struct event_sink *sink, const struct event *event);
    /* A further sink, for a job on a registered machine. It lives in the arena, and any thread may ask for one.
     * With `is_one_of_many`, it shows a job's output in one piece. */
    struct event_sink *(*for_machine)(struct event_sink *sink, struct arena *arena, const char *machine,
                                      bool is_one_of_many);
    bool is_live; /* it wants the progress renewed while nothing happens */
};

static inline void event_emit(struct event_sink *sink, struct event event) {
    sink->emit(sink, &event);
}

void event_printf(struct event_sink *sink, enum event_kind kind, const char *format, ...) PRINTF_LIKE(3);
/* A warning with the text that error_print() gives, for an error that is not the one returned. */
void event_error(struct event_sink *sink, const struct error *err);
/* For all kinds but EVENT_RUN. The first returns a new reference; the event of the second points into the JSON. */
json_t *event_json(const struct event *event);
bool event_read(struct arena *arena, struct event *event, const json_t *json, struct error *err);
