/* Matches a request to its route, and enforces the route's limits. The server makes the first three calls in order. */
#pragma once

#include "results/collector/exchange.h"

/* Looks at the request's head, and decides the reply if it can be refused without its body. */
void route_admit(struct http_exchange *exchange);
/* Takes a piece of the body, and may decide the reply. True if the piece was wanted. */
bool route_receive(struct http_exchange *exchange, const char *data, size_t size);
/* Decides the reply to a request that has come whole, unless it is decided. */
void route_answer(struct http_exchange *exchange);
/* What Content-Length says; 0 without it. */
size_t route_declared_length(const struct http_exchange *exchange);
