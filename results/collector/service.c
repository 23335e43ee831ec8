#include "results/collector/parts.h"

enum { READERS = 4, LOOKUPS = 2 };
/* With the time in the queue, less than an uploader waits for an answer. */
static const double WRITER_WAIT = 8;

bool service_open(struct arena *arena, struct service *service, const struct collector_settings *settings,
                  struct error *err) {
    const char *folder = settings->data_folder;
    /* A body may be parsed twice over, to be compared with a stored run of the same id. */
    size_t eighth = settings->memory / 8;
    *service = (struct service){settings,
                                .reads = quota_make(arena, MOST_READS),
                                .bodies = quota_make(arena, eighth),
                                .replies = quota_make(arena, eighth),
                                .buffer_memory = eighth,
                                .parse_memory = 3 * eighth,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    /* The writer is opened first and so closed last, when it checkpoints the log. */
    if (!pool_open(arena, &service->writer, 1, folder, STORE_WRITABLE, err)) return false;
    struct store *writer = pool_borrow(service->writer, 0);
    store_set_wait(writer, WRITER_WAIT);
    pool_return(service->writer, writer);
    return pool_open(arena, &service->readers, READERS, folder, STORE_REPLICA, err) &&
           pool_open(arena, &service->lookups, LOOKUPS, folder, STORE_REPLICA, err) &&
           cache_open(arena, &service->cache, folder, err) &&
           analyser_start(arena, &service->analyser, settings, service->writer, err);
}

const char **service_enter_write(struct service *service, const char *token_id, bool *over_limit) {
    const char **slot = NULL;
    size_t own = 0;
    pthread_mutex_lock(&service->lock);
    for (size_t i = 0; i < MOST_WRITES; i++) {
        if (service->writing[i])
            own += text_equal(service->writing[i], token_id);
        else
            slot = &service->writing[i];
    }
    *over_limit = own >= MOST_WRITES_OF_TOKEN;
    if (*over_limit) slot = NULL;
    if (slot) *slot = token_id;
    pthread_mutex_unlock(&service->lock);
    return slot;
}

void service_leave_write(struct service *service, const char **slot) {
    pthread_mutex_lock(&service->lock);
    *slot = NULL;
    pthread_mutex_unlock(&service->lock);
}
