/* One end of a conversation over a byte stream that may die without a word. A thread of its own moves the bytes and
 * sends a heartbeat, so silence means a cut link or a dead machine, however busy the other end is. */
#pragma once

#include "base/json.h"
#include "targets/frame.h"

struct link;

struct link_options {
    int input, output; /* the link closes them */
    double patience;   /* the seconds of silence that end it */
    /* The other end speaks first, whenever it has started. Text before that, as from a login script, is skipped. */
    bool listens_first;
    void (*on_stop)(void); /* called in the link's thread when it ends or is asked to stop; may be NULL */
};

enum link_state { LINK_OPEN, LINK_CLOSED, LINK_SILENT, LINK_GARBLED };

bool link_open(struct link **opened, struct link_options options, struct error *err);
/* Sends what is still to be sent, unless the link has ended. Accepts NULL. */
void link_close(struct link *link);
enum link_state link_state(struct link *link);

/* Waits while much is unsent. False once the link has ended. */
bool link_put(struct link *link, enum frame_kind kind, const void *payload, size_t length);
/* The next message or piece of a file, in the arena and with a NUL after it. False if none came in time, or if all has
 * been taken from a link that has ended. */
bool link_take(struct link *link, struct arena *arena, struct frame *frame, double seconds);
