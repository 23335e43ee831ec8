#include "targets/message.h"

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
    char *text = checked(json_dumps(message, JSON_COMPACT));
    bool ok = strlen(text) <= LARGEST_FRAME
                  ? link_put(link, FRAME_MESSAGE, text, strlen(text)) || fail_ended(link, err)
                  : fail(err, ERR_INPUT, "a list that must travel is over the limit of %d MiB", LARGEST_FRAME >> 20);
    free(text);
    json_decref(message);
    return ok;
}

/* False at the end of the link; *taken tells whether a frame came in time. */
static bool take(struct link *link, struct arena *arena, struct frame *frame, bool *taken, double seconds) {
    bool was_open = link_state(link) == LINK_OPEN;
    *taken = link_take(link, arena, frame, seconds);
    return *taken || was_open;
}

bool message_receive(struct link *link, struct arena *arena, json_t **message, double seconds, struct error *err) {
    struct frame frame;
    bool taken = false;
    *message = NULL;
    if (!take(link, arena, &frame, &taken, seconds) || (taken && frame.kind != FRAME_MESSAGE))
        return fail_ended(link, err);
    return !taken ||
           (json_parse(arena, message, frame.payload, frame.length, "a message", err) &&
            json_get_text(*message, "type")) ||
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
    char *piece = checked(malloc(PIECE));
    bool ok = true;
    for (size_t length = 1; ok && length;) {
        length = fread(piece, 1, PIECE, from);
        ok = (!ferror(from) || fail_errno(err, "cannot read %s", name)) && interrupt_check(err) &&
             (link_put(link, FRAME_BYTES, piece, length) || fail_ended(link, err));
    }
    free(piece);
    return ok;
}

/* A full disk is reported only after the last piece, so that both ends stay in step. */
bool message_receive_file(struct link *link, FILE *to, const char *name, size_t limit, struct error *err) {
    bool written = true;
    for (size_t total = 0;;) {
        struct arena arena = {0};
        struct frame frame = {0};
        bool taken = false;
        bool ok =
            (take(link, &arena, &frame, &taken, 1) && (!taken || frame.kind == FRAME_BYTES)) || fail_ended(link, err);
        total += frame.length;
        if (ok && total > limit) ok = fail(err, ERR_SYSTEM, "%s is over the limit of %zu MiB", name, limit >> 20);
        if (ok && taken && written)
            written = (fwrite(frame.payload, 1, frame.length, to) == frame.length && fflush(to) == 0) ||
                      fail_errno(err, "cannot write %s", name);
        arena_free(&arena);
        if (!ok || (taken && !frame.length)) return ok && written;
    }
}

json_t *message_of_error(const struct error *err) {
    const char *kind = err->kind == ERR_INPUT ? "input" : err->kind == ERR_INTERRUPTED ? "interrupted" : "system";
    return json_pack("{sssososo}", "kind", kind, "context", json_text(err->context), "cause", json_text(err->cause),
                     "hint", json_text(err->hint));
}

void message_read_error(struct error *err, const json_t *object) {
    struct arena arena = {0};
    const char *kind = "", *context = "", *cause = "it failed without saying why", *hint = "";
    json_unpack((json_t *)object, "{s?ss?ss?ss?s}", "kind", &kind, "context", &context, "cause", &cause, "hint", &hint);
    error_set(err,
              text_equal(kind, "input")         ? ERR_INPUT
              : text_equal(kind, "interrupted") ? ERR_INTERRUPTED
                                                : ERR_SYSTEM,
              "%s", text_clean(&arena, cause));
    if (*context) error_add_context(err, "%s", text_clean(&arena, context));
    error_set_hint(err, "%s", text_clean(&arena, hint));
    arena_free(&arena);
}
