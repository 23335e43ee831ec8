/* Each kernel's work is a ring of equal units. A call goes round it and some units further, and the next call starts
 * there. So both sides give the same output, and every unit, the extra ones too, was last touched one whole round ago:
 * it finds the caches as any other does. */
#pragma once

#include "work.h"

#include <stddef.h>

enum { UNITS = 1000 };

static inline size_t with_extra(size_t units) {
    return units + units * work.extra / 1000;
}

static inline size_t next_unit(size_t unit, size_t units) {
    return unit + 1 == units ? 0 : unit + 1;
}
