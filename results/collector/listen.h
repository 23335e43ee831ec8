/* The collector's listening socket. */
#pragma once

#include "base/text.h"

/* Listens on HOST:PORT, with an IPv6 host in brackets; port 0 picks a free one. *bound is where it then answers. */
bool listen_on(struct arena *arena, int *fd, const char **bound, const char *address, struct error *err);
