/* The routes that read. Each decides the reply. */
#pragma once

#include "results/collector/exchange.h"

void get_health(struct http_exchange *exchange);
void get_site_file(struct http_exchange *exchange);
