#include "targets/link.h"

#include "base/interrupt.h"

#include <stdlib.h>

enum { PIECE = 256 << 10 };

static bool fail_ended(struct link *link, struct error *err) {
    static const char *const reasons[] = {
        [LINK_OPEN] = "the link carried something out of turn",
        [LINK_CLOSED] = "the link was closed",
        [LINK_SILENT] = "the link went silent",
        [LINK_GARBLED] = "the link carried something that is not Plumbline's",
    };
    return fail(err, ERR_SYSTEM, "%s", reasons[link_state(link)]);
}

bool message_send(struct link *link, json_t *message, struct error *err) {
    if (!message) return fail(err, ERR_INPUT, "a path or a name that must travel is not UTF-8");
    SCRATCH_ARENA(arena);
    const char *text = arena_own(&arena, json_dumps(json_own(&arena, message), JSON_COMPACT), free);
    if (strlen(text) > LARGEST_FRAME)
        return fail(err, ERR_INPUT, "a list that must travel is over the limit of %d MiB", LARGEST_FRAME >> 20);
    return link_put(link, FRAME_MESSAGE, text, strlen(text)) || fail_ended(link, err);
}

/* Takes the next frame, which must be of that kind. Its payload is NULL if none came in time. */
static bool take(struct link *link, struct arena *arena, struct frame *frame, enum frame_kind kind, double seconds,
                 struct error *err) {
    bool was_open = link_state(link) == LINK_OPEN;
    *frame = (struct frame){0};
    return (link_take(link, arena, frame, seconds) ? frame->kind == kind : was_open) || fail_ended(link, err);
}

bool message_receive(struct link *link, struct arena *arena, json_t **message, double seconds, struct error *err) {
    struct frame frame;
    *message = NULL;
    if (!take(link, arena, &frame, FRAME_MESSAGE, seconds, err)) return false;
    if (!frame.payload) return true;
    bool is_json = json_parse(arena, message, frame.payload, frame.length, "a message", err);
    return (is_json && json_get_text(*message, "type")) ||
           fail(err, ERR_SYSTEM, "the link carried a message that cannot be read");
}

bool message_send_text(struct link *link, const char *text, struct error *err) {
    for (size_t length = 1; length; text += length) {
        length = strnlen(text, PIECE);
        if (!link_put(link, FRAME_BYTES, text, length)) return fail_ended(link, err);
    }
    return true;
}

bool message_send_file(struct link *link, FILE *from, const char *name, struct error *err) {
    SCRATCH_ARENA(arena);
    char *piece = arena_alloc(&arena, PIECE, 1);
    for (size_t length = 1; length;) {
        length = fread(piece, 1, PIECE, from);
        if (ferror(from)) return fail_errno(err, "cannot read %s", name);
        if (!interrupt_check(err)) return false;
        if (!link_put(link, FRAME_BYTES, piece, length)) return fail_ended(link, err);
    }
    return true;
}

/* A full disk is reported only after the last piece, so that both ends stay in step. */
bool message_receive_file(struct link *link, FILE *to, const char *name, size_t limit, struct error *err) {
    bool written = true;
    for (size_t total = 0;;) {
        SCRATCH_ARENA(arena);
        struct frame frame;
        if (!take(link, &arena, &frame, FRAME_BYTES, 1, err)) return false;
        if (!frame.payload) continue;
        total += frame.length;
        if (total > limit) return fail(err, ERR_SYSTEM, "%s is over the limit of %zu MiB", name, limit >> 20);
        if (written && (fwrite(frame.payload, 1, frame.length, to) != frame.length || fflush(to) != 0))
            written = fail_errno(err, "cannot write %s", name);
        if (!frame.length) return written;
    }
}

json_t *message_of_error(const struct error *err) {
    const char *kind = err->kind == ERR_INPUT ? "input" : err->kind == ERR_INTERRUPTED ? "interrupted" : "system";
    return json_pack("{sssososo}", "kind", kind, "context", json_text(err->context), "cause", json_text(err->cause),
                     "hint", json_text(err->hint));
}

void message_read_error(struct error *err, const json_t *object) {
    SCRATCH_ARENA(arena);
    const char *kind = "", *context = "", *cause = "it failed without saying why", *hint = "";
    json_unpack((json_t *)object, "{s?ss?ss?ss?s}", "kind", &kind, "context", &context, "cause", &cause, "hint", &hint);
    enum error_kind other = text_equal(kind, "interrupted") ? ERR_INTERRUPTED : ERR_SYSTEM;
    error_set(err, text_equal(kind, "input") ? ERR_INPUT : other, "%s", text_clean(&arena, cause));
    if (*context) error_add_context(err, "%s", text_clean(&arena, context));
    error_set_hint(err, "%s", text_clean(&arena, hint));
}
