/* Estimates what parsing a JSON text would take, without parsing it: the 3 bytes of "{}," become 250 in memory. */
#pragma once

#include <stddef.h>

struct shape {
    size_t depth;
    size_t memory; /* no less than parsing and storing it takes */
};

/* Takes any bytes. */
struct shape body_measure(const char *text, size_t length);
