/* Deadlines for connections. libmicrohttpd closes only silent ones, and a client could send a byte now and then for
 * ever. */
#pragma once

#include "base/arena.h"

enum { MOST_CONNECTIONS = 512 };

enum phase {
    PHASE_WAITING, /* for an acceptable request; these are closed first when connections run short */
    PHASE_MOVING,  /* a body that we want is coming, or a reply is going */
    PHASE_WORKING, /* the client waits for us, so it has no deadline */
};

struct watch;
struct watched;

/* It lasts until the arena is freed. */
bool watch_start(struct arena *arena, struct watch **out, double timeout, struct error *err);
/* A new connection is waiting. Remove it before its socket is closed. */
struct watched *watch_add(struct watch *watch, int socket);
void watch_remove(struct watched *watched);
/* Starts the timeout anew. */
void watch_enter(struct watched *watched, enum phase phase);
/* Grants time for bytes that have come, or that are to go. */
void watch_received(struct watched *watched, size_t bytes);
void watch_sending(struct watched *watched, size_t bytes);
/* Whether any connection is not merely waiting. */
bool watch_is_busy(struct watch *watch);
