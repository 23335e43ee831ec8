/* What machines and the collector get from each other: machine files, frames with their messages, and bodies. */
#include "results/collector/parts.h"
#include "targets/link.h"
#include "targets/machine.h"
#include "tests/fuzz/fuzz.h"

/* Writing the hardware into a file keeps its other keys. One that lays its table out oddly is then refused. */
static bool read_machine(struct arena *arena, const char *data, size_t length) {
    struct lab_machine machine, again;
    struct error err = {0};
    if (!machine_parse(arena, &machine, "m", data, length, "m.toml", &err)) return fuzz_refused(&err, ERR_INPUT);
    require(machine.launcher && machine.patience >= 1 && machine.jobs >= 1);
    json_t *hardware = machine.hardware ? machine.hardware : json_own(arena, json_pack("{ss}", "cpu", "a \"b\""));
    const char *text = machine_with_hardware(arena, data, hardware);
    if (!machine_parse(arena, &again, "m", text, strlen(text), "m.toml", &err)) {
        require_ok(machine.hardware, &err);
        return true;
    }
    require(json_equal(again.hardware, hardware) && again.launcher == machine.launcher);
    require(again.tags.count == machine.tags.count && again.setup.count == machine.setup.count);
    require_same(again.cpus ? again.cpus : "", machine.cpus ? machine.cpus : "");
    return true;
}

static void read_message(struct arena *arena, struct frame frame) {
    json_t *message = NULL;
    struct error err = {0};
    if (!json_parse(arena, &message, frame.payload, frame.length, "message", &err)) return;
    message_read_error(&err, message);
    require(err.kind == ERR_INPUT || err.kind == ERR_SYSTEM || err.kind == ERR_INTERRUPTED);
}

/* A frame may arrive in any pieces, so each start of one must count as unfinished. */
static bool read_frames(struct arena *arena, const char *data, size_t length) {
    struct frame frame, again;
    data = memcpy(arena_alloc(arena, length, 1), data, length);
    for (size_t at = 0; at < length; at += frame.size) {
        if (frame_read(&frame, data + at, length - at) != FRAME_WHOLE) return false;
        require(frame.size <= length - at && frame.payload + frame.length < data + at + frame.size);
        for (size_t part = 0; part < frame.size; part++) require(frame_read(&again, data + at, part) == FRAME_PARTIAL);
        struct text written = {0};
        frame_append(&written, frame.kind, frame.payload, frame.length);
        require(frame_read(&again, written.data, written.length) == FRAME_WHOLE && again.size == written.length);
        require(again.kind == frame.kind && again.length == frame.length &&
                !memcmp(again.payload, frame.payload, frame.length));
        text_free(&written);
        if (frame.kind == FRAME_MESSAGE) read_message(arena, frame);
    }
    return length;
}

static size_t depth_of(json_t *value) {
    size_t deepest = 0, index = 0;
    const char *key = NULL;
    json_t *member = NULL;
    if (!json_is_array(value) && !json_is_object(value)) return 0;
    json_array_foreach(value, index, member) {
        size_t depth = depth_of(member);
        if (depth > deepest) deepest = depth;
    }
    json_object_foreach(value, key, member) {
        size_t depth = depth_of(member);
        if (depth > deepest) deepest = depth;
    }
    return deepest + 1;
}

/* The collector's estimate of a body's nesting is the parser's. */
static bool measure_body(struct arena *arena, const char *data, size_t length) {
    struct shape shape = body_measure(data, length);
    json_t *body = NULL;
    struct error err = {0};
    if (!json_parse(arena, &body, data, length, "body", &err)) return fuzz_refused(&err, ERR_INPUT);
    require(shape.depth == depth_of(body) && shape.memory >= length);
    return true;
}

bool fuzz_lab(struct arena *arena, const char *data, size_t length) {
    return read_frames(arena, data, length) || measure_body(arena, data, length) || read_machine(arena, data, length);
}
