/* Checks a request's token. */
#pragma once

#include "results/collector/exchange.h"

/* Looks the request's token up, anew at each call. If it may not make this request, decides the reply and fails. */
bool access_check(struct http_exchange *exchange);
