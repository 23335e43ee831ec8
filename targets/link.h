/* One end of a connection between bench-run and its agent, over a byte stream that may stop without an error.
 * A thread of the link's own moves the bytes and sends a heartbeat, so silence means a cut link or a dead machine,
 * however busy the other end is. Most callers need only link_open(), link_close() and the message_* functions. */
#pragma once

#include "base/json.h"

/* A frame is "\x1e", a letter, the payload's length in decimal, a newline, the payload and a newline. The last newline
 * is for srun, which holds output back until a line ends. */
enum frame_kind {
    FRAME_MESSAGE = 'm', /* a JSON object */
    FRAME_BYTES = 'b',   /* a piece of a file; an empty one ends it */
    FRAME_BEAT = 'h',    /* a heartbeat */
    FRAME_STOP = 's',    /* asks the other end to stop, as Ctrl-C does */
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

struct link;

struct link_options {
    int input, output; /* the link closes them */
    double patience;   /* the seconds of silence that end it */
    /* The other end speaks first, whenever it has started. Text before that, as from a login script, is skipped. */
    bool listens_first;
    void (*on_stop)(void); /* called in the link's thread when it ends or is asked to stop; may be NULL */
};

enum link_state { LINK_OPEN, LINK_CLOSED, LINK_SILENT, LINK_GARBLED };

/* Starts the link's thread. The descriptors are closed on failure too. */
bool link_open(struct link **opened, struct link_options options, struct error *err);
/* Sends what is still to be sent, unless the link has ended. Accepts NULL. */
void link_close(struct link *link);
enum link_state link_state(struct link *link);

/* Queues a frame, first waiting if more than 1 MiB is still unsent. False once the link has ended. */
bool link_put(struct link *link, enum frame_kind kind, const void *payload, size_t length);
/* The next message or piece of a file, in the arena and with a NUL after it. False if none came in time, or if all has
 * been taken from a link that has ended. */
bool link_take(struct link *link, struct arena *arena, struct frame *frame, double seconds);

/* Messages and files. Each function that takes a link fails with ERR_SYSTEM once that has ended. */

/* Takes the caller's reference. NULL, which jansson gives for text that is not UTF-8, is ERR_INPUT. */
bool message_send(struct link *link, json_t *message, struct error *err);
/* *message is NULL if none came in that time. */
bool message_receive(struct link *link, struct arena *arena, json_t **message, double seconds, struct error *err);

/* Sends the text as a file. */
bool message_send_text(struct link *link, const char *text, struct error *err);
/* `name` is for errors. After sending has failed, as it does at Ctrl-C, the link is of no more use. */
bool message_send_file(struct link *link, FILE *from, const char *name, struct error *err);
bool message_receive_file(struct link *link, FILE *to, const char *name, size_t limit, struct error *err);

/* A new object from which message_read_error() restores the error. */
json_t *message_of_error(const struct error *err);
void message_read_error(struct error *err, const json_t *object);
