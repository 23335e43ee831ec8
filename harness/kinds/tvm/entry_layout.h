/* How bench-run tells the worker to make a Relax function's arguments from the job's. In "0,(1,_,2:x64x32,2:x64)":
 *
 *   0          the job's argument 0, whole
 *   (...)      a tuple
 *   _          None
 *   2:x64x32   a tensor of that shape in the next part of the job's argument 2
 */
#pragma once

#include <stddef.h>

#define LAYOUT_KEY "parameters"

enum {
    LAYOUT_NEXT = ',',
    LAYOUT_OPEN = '(',
    LAYOUT_CLOSE = ')',
    LAYOUT_NONE = '_',
    LAYOUT_PART = ':',
    LAYOUT_SIZE = 'x'
};

/* What a part of so many bytes takes, so that the next is aligned as TVM assumes. */
static inline size_t layout_room(size_t bytes) {
    return (bytes + 63) / 64 * 64;
}
