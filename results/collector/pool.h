/* A fixed number of handles on the store, shared by threads. A borrower has its handle alone until it returns it. */
#pragma once

#include "results/store/store.h"

struct pool;

/* `open` is store_open() or store_open_replica(). The handles last until the arena is freed. */
bool pool_open(struct arena *arena, struct pool **out, size_t count,
               bool (*open)(struct store **, const char *, struct error *), const char *data_folder, struct error *err);
/* NULL if none came free within `wait` seconds. */
struct store *pool_borrow(struct pool *pool, double wait);
void pool_return(struct pool *pool, struct store *store);
/* Whether any handle is borrowed or waited for. */
bool pool_in_demand(const struct pool *pool);
