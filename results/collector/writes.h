/* The routes that write. Each decides the reply to a request that has come whole. */
#pragma once

#include "results/collector/exchange.h"

#define RUNS_PATH "/api/v1/runs/"

void put_run(struct http_exchange *exchange);
void post_triage(struct http_exchange *exchange);
