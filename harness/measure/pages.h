/* The memory that kernels work on: one memfd, which bench-run fills and inspects and each worker maps. */
#pragma once

#include "harness/measure/dataset.h"
#include "harness/measure/placement.h"
#include "harness/worker/protocol.h"

/* This many bytes of this value lie before and after each buffer. The value also fills the gaps between strides. */
enum { FENCE_SIZE = 128, FENCE_BYTE = 0xcd };

struct pages {
    int fd;
    char *base; /* NULL when closed */
    size_t size;
    uintptr_t worker_address; /* where every worker maps them; 0 leaves that to each */
    /* A second copy, for two sides that run at once. See pages_open_twin(). */
    int twin_fd;
    char *twin_base;
};

/* Gives each buffer its place, and returns the size of the pages. With `share`, a buffer that equals one of the first
 * dataset in name, layout and content gets the same place. */
size_t pages_lay_out(struct dataset *const *sets, size_t count, bool share);
/* New pages on the placement's NUMA nodes. */
bool pages_open(struct pages *pages, size_t size, const struct topology *topology, const struct placement *placement,
                struct error *err);
/* Adds a twin of the same size, followed by a struct handover. False if memory is short. pages_close() closes both. */
bool pages_open_twin(struct pages *pages, const struct topology *topology, const struct placement *placement);
/* The twin as pages of its own, for loading, poisoning and verifying. */
struct pages pages_twin(const struct pages *pages);
struct handover *pages_handover(const struct pages *pages);
/* Writes the inputs and the fences. */
void pages_load(const struct pages *pages, const struct dataset *data);
/* The buffer's elements in the pages at `base`, dense and row-major. They last until the next call for that buffer. */
const char *pages_elements(const char *base, const struct buffer *buffer);
/* Overwrites outputs and scratch buffers with what no kernel should leave there. Integers get another value in each
 * round. */
void pages_poison(const struct pages *pages, const struct dataset *data, unsigned round);
unsigned char pages_poison_byte(const struct dtype *type, unsigned round);
bool pages_is_poison(const struct arg *arg, const void *elements, size_t index, unsigned round);
/* Adds the NUMA nodes and the page size that were obtained. */
void pages_describe(struct arena *arena, struct run_placement *placement, const struct pages *pages,
                    const struct topology *topology);
void pages_close(struct pages *pages);
