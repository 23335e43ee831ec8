/* The routes that write. Each decides the reply to a request that has come whole. */
#pragma once

#include "results/collector/exchange.h"

#define RUNS_PATH "/api/v1/runs/"

void put_run(struct exchange *exchange);
void post_triage(struct exchange *exchange);
