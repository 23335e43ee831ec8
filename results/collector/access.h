/* Who may do what. */
#pragma once

#include "results/collector/exchange.h"

/* Looks the request's token up, anew at each call. If it may not make this request, decides the reply and fails. */
bool access_check(struct exchange *exchange);
