#include "targets/link.h"

#include <ctype.h>

enum { MOST_DIGITS = 9 };

void frame_append(struct text *to, enum frame_kind kind, const void *payload, size_t length) {
    text_printf(to, "%c%c%zu\n", FRAME_MARK, kind, length);
    text_append(to, payload, length);
    text_append(to, "\n", 1);
}

static bool is_kind(char letter) {
    return letter == FRAME_MESSAGE || letter == FRAME_BYTES || letter == FRAME_BEAT || letter == FRAME_STOP;
}

enum frame_state frame_read(struct frame *frame, const char *bytes, size_t length) {
    size_t at = 2, wanted = 0;
    if ((length > 0 && bytes[0] != FRAME_MARK) || (length > 1 && !is_kind(bytes[1]))) return FRAME_INVALID;
    for (; at < length && at < 2 + MOST_DIGITS && isdigit((unsigned char)bytes[at]); at++)
        wanted = 10 * wanted + (size_t)(bytes[at] - '0');
    if (at >= length) return FRAME_PARTIAL;
    if (at == 2 || bytes[at++] != '\n' || wanted > LARGEST_FRAME) return FRAME_INVALID;
    if (length <= at + wanted) return FRAME_PARTIAL;
    *frame = (struct frame){(enum frame_kind)bytes[1], bytes + at, wanted, at + wanted + 1};
    return bytes[at + wanted] == '\n' ? FRAME_WHOLE : FRAME_INVALID;
}
