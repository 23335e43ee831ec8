/* The thread that analyses new runs and keeps the store's log short, so that a read never has to write. */
#pragma once

#include "results/collector/collector.h"
#include "results/collector/pool.h"

struct analyser;

/* Starts the thread, which runs until the arena is freed. `writer` is the pool through which uploads are stored. */
bool analyser_start(struct arena *arena, struct analyser **out, const struct collector_settings *settings,
                    const struct pool *writer, struct error *err);
/* Returns when all that is stored has been analysed; or sooner, if uploads are being stored or it takes long. */
void analyser_await(struct analyser *analyser);
