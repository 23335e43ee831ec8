#include "results/collector/service.h"

enum { READERS = 4, LOOKUPS = 2 };
/* With the time in the queue, less than an uploader waits for an answer. */
static const double WRITER_WAIT = 8;

static bool open_writer(struct store **store, const char *data_folder, struct error *err) {
    if (!store_open(store, data_folder, err)) return false;
    store_set_wait(*store, WRITER_WAIT);
    return true;
}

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
    /* The writer is opened first and so closed last, when it folds the log into the database. */
    return pool_open(arena, &service->writer, 1, open_writer, folder, err) &&
           pool_open(arena, &service->readers, READERS, store_open_replica, folder, err) &&
           pool_open(arena, &service->lookups, LOOKUPS, store_open_replica, folder, err) &&
           cache_open(arena, &service->cache, folder, err) &&
           analyser_start(arena, &service->analyser, settings, service->writer, err);
}

const char **service_enter_write(struct service *service, const char *token_id, bool *crowding) {
    const char **place = NULL;
    size_t own = 0;
    pthread_mutex_lock(&service->lock);
    for (size_t i = 0; i < MOST_WRITES; i++) {
        if (service->writing[i])
            own += text_equal(service->writing[i], token_id);
        else
            place = &service->writing[i];
    }
    *crowding = own >= MOST_WRITES_OF_TOKEN;
    if (*crowding) place = NULL;
    if (place) *place = token_id;
    pthread_mutex_unlock(&service->lock);
    return place;
}

void service_leave_write(struct service *service, const char **place) {
    pthread_mutex_lock(&service->lock);
    *place = NULL;
    pthread_mutex_unlock(&service->lock);
}
