/* Amounts of bytes as users write them. */
#pragma once

#include "base/arena.h"

/* Reads a number and a decimal unit, such as "500MB" or "2 g". Fails with ERR_INPUT, naming the option. */
bool size_parse(uint64_t *bytes, const char *text, const char *option, struct error *err);
