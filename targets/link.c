#include "targets/link.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A reader or a link that falls this far behind holds up the sender. */
enum { BACKLOG = 1 << 20, BEATS_IN_PATIENCE = 5 };

struct link {
    struct link_options options;
    pthread_t pump;
    int wake;
    pthread_mutex_t mutex; /* guards all below; the pump lets go of it only to wait */
    pthread_cond_t changed;
    enum link_state state;
    bool has_begun, is_closing;
    struct text incoming, outgoing;
    size_t ready; /* the bytes at the start of `incoming` that are whole frames for the reader */
    double heard, spoke;
};

static void cut_out(struct text *text, size_t at, size_t length) {
    memmove(text->data + at, text->data + at + length, text->length - at - length);
    text->length -= length;
}

static void skip_banner(struct link *link) {
    struct frame frame;
    size_t at = 0;
    while (at < link->incoming.length &&
           frame_read(&frame, link->incoming.data + at, link->incoming.length - at) == FRAME_INVALID)
        at++;
    cut_out(&link->incoming, 0, at);
}

static void sort_frames(struct link *link) {
    if (!link->has_begun) skip_banner(link);
    for (;;) {
        struct frame frame;
        enum frame_state state =
            frame_read(&frame, link->incoming.data + link->ready, link->incoming.length - link->ready);
        if (state == FRAME_INVALID) link->state = LINK_GARBLED;
        if (state != FRAME_WHOLE) return;
        link->has_begun = true;
        if (frame.kind == FRAME_STOP && link->options.on_stop) link->options.on_stop();
        if (frame.kind == FRAME_STOP || frame.kind == FRAME_BEAT)
            cut_out(&link->incoming, link->ready, frame.size);
        else
            link->ready += frame.size;
    }
}

static void read_some(struct link *link) {
    char chunk[65536];
    ssize_t length = read(link->options.input, chunk, sizeof chunk);
    if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR)) link->state = LINK_CLOSED;
    if (length <= 0) return;
    link->heard = clock_now();
    text_append(&link->incoming, chunk, (size_t)length);
    sort_frames(link);
}

/* An end that no longer listens may still have last words for us, so only reading ends the link. */
static void write_some(struct link *link) {
    ssize_t length = write(link->options.output, link->outgoing.data, link->outgoing.length);
    if (length < 0 && errno != EAGAIN && errno != EINTR) length = (ssize_t)link->outgoing.length;
    if (length > 0) cut_out(&link->outgoing, 0, (size_t)length);
}

static void pump_once(struct link *link) {
    double period = link->options.patience / BEATS_IN_PATIENCE;
    bool listens = link->ready < BACKLOG;
    if (link->has_begun && clock_now() >= link->spoke + period) {
        if (!link->outgoing.length) frame_append(&link->outgoing, FRAME_BEAT, "", 0);
        link->spoke = clock_now();
    }
    struct pollfd watched[] = {{listens ? link->options.input : -1, POLLIN, 0},
                               {link->outgoing.length ? link->options.output : -1, POLLOUT, 0},
                               {link->wake, POLLIN, 0}};
    double nap = link->has_begun ? link->spoke + period - clock_now() : period;
    eventfd_t ignored = 0;
    pthread_mutex_unlock(&link->mutex);
    poll(watched, ARRAY_LEN(watched), (int)ceil(1e3 * fmin(fmax(nap, 0), 60)));
    pthread_mutex_lock(&link->mutex);
    if (watched[2].revents) eventfd_read(link->wake, &ignored);
    if (watched[1].revents) write_some(link);
    if (watched[0].revents) read_some(link);
    if ((!listens && !link->is_closing) || !link->has_begun) link->heard = clock_now();
    if (link->state == LINK_OPEN && clock_now() > link->heard + link->options.patience) link->state = LINK_SILENT;
    pthread_cond_broadcast(&link->changed);
}

static void *pump(void *context) {
    struct link *link = context;
    pthread_mutex_lock(&link->mutex);
    while (link->state == LINK_OPEN && !(link->is_closing && !link->outgoing.length)) pump_once(link);
    if (!link->is_closing && link->options.on_stop) link->options.on_stop();
    pthread_mutex_unlock(&link->mutex);
    return NULL;
}

static void release(struct link *link) {
    close(link->options.input);
    if (link->options.output != link->options.input) close(link->options.output);
    if (link->wake >= 0) close(link->wake);
    text_free(&link->incoming);
    text_free(&link->outgoing);
    free(link);
}

bool link_open(struct link **opened, struct link_options options, struct error *err) {
    struct link *link = checked(malloc(sizeof *link));
    *link = (struct link){options,
                          .wake = eventfd(0, EFD_CLOEXEC),
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .has_begun = !options.listens_first,
                          .heard = clock_now(),
                          .spoke = clock_now()};
    fcntl(options.input, F_SETFL, O_NONBLOCK);
    fcntl(options.output, F_SETFL, O_NONBLOCK);
    *opened = link->wake >= 0 && (errno = pthread_create(&link->pump, NULL, pump, link)) == 0 ? link : NULL;
    if (*opened) return true;
    error_set_errno(err, "cannot start a link");
    release(link);
    return false;
}

void link_close(struct link *link) {
    if (!link) return;
    pthread_mutex_lock(&link->mutex);
    link->is_closing = true;
    eventfd_write(link->wake, 1);
    pthread_mutex_unlock(&link->mutex);
    pthread_join(link->pump, NULL);
    release(link);
}

enum link_state link_state(struct link *link) {
    pthread_mutex_lock(&link->mutex);
    enum link_state state = link->state;
    pthread_mutex_unlock(&link->mutex);
    return state;
}

bool link_put(struct link *link, enum frame_kind kind, const void *payload, size_t length) {
    pthread_mutex_lock(&link->mutex);
    while (link->state == LINK_OPEN && link->outgoing.length > BACKLOG) pthread_cond_wait(&link->changed, &link->mutex);
    bool is_open = link->state == LINK_OPEN;
    if (is_open) frame_append(&link->outgoing, kind, payload, length);
    eventfd_write(link->wake, 1);
    pthread_mutex_unlock(&link->mutex);
    return is_open;
}

bool link_take(struct link *link, struct arena *arena, struct frame *frame, double seconds) {
    struct timespec deadline = clock_timespec(clock_now() + seconds);
    pthread_mutex_lock(&link->mutex);
    while (!link->ready && link->state == LINK_OPEN &&
           pthread_cond_clockwait(&link->changed, &link->mutex, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool taken = link->ready && frame_read(frame, link->incoming.data, link->ready) == FRAME_WHOLE;
    if (taken) {
        frame->payload = memcpy(arena_alloc(arena, frame->length + 1, 1), frame->payload, frame->length);
        cut_out(&link->incoming, 0, frame->size);
        link->ready -= frame->size;
        eventfd_write(link->wake, 1);
    }
    pthread_mutex_unlock(&link->mutex);
    return taken;
}
