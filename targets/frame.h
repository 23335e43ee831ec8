/* The units in which two ends of a link talk. Each is "\x1e", a letter, the payload's length in decimal, a newline,
 * the payload and a newline: srun holds output back until a line ends. */
#pragma once

#include "base/text.h"

enum frame_kind {
    FRAME_MESSAGE = 'm', /* a JSON object */
    FRAME_BYTES = 'b',   /* a piece of a file; an empty one ends it */
    FRAME_BEAT = 'h',    /* we are still here */
    FRAME_STOP = 's',    /* as Ctrl-C */
};

enum { FRAME_MARK = 0x1e, LARGEST_FRAME = 64 << 20 };

struct frame {
    enum frame_kind kind;
    const char *payload;
    size_t length;
    size_t size; /* of the whole frame */
};

enum frame_state { FRAME_WHOLE, FRAME_PARTIAL, FRAME_INVALID };

void frame_append(struct text *to, enum frame_kind kind, const void *payload, size_t length);
/* Reads the frame that the bytes start with. It points into them. */
enum frame_state frame_read(struct frame *frame, const char *bytes, size_t length);
