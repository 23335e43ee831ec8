/* Where malloc() places a block decides the paths through memcpy() and the sets of the caches. It depends on all that
 * was allocated before, such as the paths of the libraries. */
#include "harness/worker/count/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>

/* Of glibc's allocator: the sizes of its chunks, and how many of each a thread keeps for itself. */
enum { SMALLEST = 24, STEP = 16, LARGEST_KEPT = 1032, KEPT_OF_EACH = 7, HEADER = 8, PAGE = 4096 };
enum { MOST_FILLERS = 1 << 16 };

static void *volatile last_filler;

static uintptr_t take(size_t bytes) {
    last_filler = malloc(bytes);
    return (uintptr_t)last_filler;
}

static size_t bytes_in_holes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.fordblks - heap.keepcost;
}

void heap_settle(void) {
    for (size_t bytes = SMALLEST; bytes <= LARGEST_KEPT; bytes += STEP)
        for (size_t i = 0; i < KEPT_OF_EACH; i++) take(bytes);
    for (size_t i = 0; i < MOST_FILLERS && bytes_in_holes(); i++) take(SMALLEST);
    for (size_t i = 0; i < KEPT_OF_EACH; i++) take(SMALLEST);
    uintptr_t next = take(SMALLEST) + SMALLEST + HEADER;
    take(PAGE + -next % PAGE - HEADER);
    malloc_trim(0);
}
