/* The thread that analyses new runs and keeps the store's log short, so that a read never has to write. */
#pragma once

#include "results/collector/collector.h"
#include "results/collector/pool.h"

struct analyst;

/* It gives way to the users of `writer`, and lasts until the arena is freed. */
bool analyst_start(struct arena *arena, struct analyst **out, const struct collector_settings *settings,
                   const struct pool *writer, struct error *err);
/* Returns when all that is stored has been analysed; or sooner, if uploads are being stored or it takes long. */
void analyst_await(struct analyst *analyst);
