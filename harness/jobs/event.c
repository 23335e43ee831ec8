#include "harness/jobs/event.h"

#include "base/members.h"
#include "results/runfile/read.h"

#include <stdarg.h>
#include <stdlib.h>

#define EVENT(name) MEMBER(struct event, name)

static const struct json_member members[] = {EVENT(kind),      EVENT(text),         EVENT(ids),       EVENT(has_flops),
                                             EVENT(has_bytes), EVENT(has_baseline), EVENT(has_ranks), {0}};

void event_printf(struct event_sink *sink, enum event_kind kind, const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0) checked(NULL);
    va_end(args);
    event_emit(sink, (struct event){kind, .text = text});
    free(text);
}

void event_error(struct event_sink *sink, const struct error *err) {
    char text[2 * sizeof *err];
    error_format(text, sizeof text, err);
    event_emit(sink, (struct event){EVENT_WARNING, .text = text});
}

json_t *event_json(const struct event *event) {
    json_t *json = members_json(members, event);
    if (event->result) json_object_set_new(json, "result", case_json(event->result));
    return json;
}

bool event_read(struct arena *arena, struct event *event, const json_t *json, struct error *err) {
    struct case_result *result = arena_alloc(arena, 1, sizeof *result);
    *event = (struct event){.result = result};
    members_read(arena, members, event, json);
    return event->kind != EVENT_CASE || case_parse(arena, result, json_object_get(json, "result"), err);
}
