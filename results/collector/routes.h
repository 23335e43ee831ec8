/* Which requests are taken, and how much of them. */
#pragma once

#include "results/collector/exchange.h"

/* Looks at the request's head, and decides the reply if it can be refused without its body. */
void route_admit(struct exchange *exchange);
/* Takes a piece of the body, and may decide the reply. True if the piece was wanted. */
bool route_receive(struct exchange *exchange, const char *data, size_t size);
/* Decides the reply to a request that has come whole, unless it is decided. */
void route_answer(struct exchange *exchange);
/* What Content-Length says; 0 without it. */
size_t route_declared_length(const struct exchange *exchange);
