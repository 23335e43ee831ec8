#include "harness/measure/pages.h"

#include "base/file.h"
#include "harness/measure/strided.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Buffers start at different offsets in their pages. At equal ones, loads falsely wait for stores to the other. */
enum { PAGE = 4096, ALIGNMENT = 128, STAGGER = 5 * ALIGNMENT, HUGE_PAGE = 2 << 20 };
/* A twin is a convenience, and must not be what exhausts the memory. */
enum { LARGEST_TWIN = 1 << 30, MEMORY_OVER_TWIN = 16 };

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static size_t place(struct buffer *buffer, size_t copies, size_t index, size_t end) {
    size_t bytes = arg_span_bytes(buffer->arg);
    buffer->borrowed = false;
    buffer->offset = round_up(end, (size_t)sysconf(_SC_PAGESIZE)) + FENCE_SIZE + index * STAGGER % PAGE;
    if (buffer->arg->role != ROLE_INOUT) return buffer->offset + bytes + FENCE_SIZE;
    buffer->stride = round_up(bytes, ALIGNMENT) + FENCE_SIZE;
    buffer->pristine = buffer->offset + copies * buffer->stride;
    return buffer->pristine + bytes;
}

static bool borrow(struct buffer *buffer, const struct buffer *other) {
    if (!other || other->arg->role != buffer->arg->role || !args_lie_alike(other->arg, buffer->arg)) return false;
    if (buffer->initial != other->initial && memcmp(buffer->initial, other->initial, arg_bytes(buffer->arg)) != 0)
        return false;
    buffer->offset = other->offset;
    buffer->stride = other->stride;
    buffer->pristine = other->pristine;
    buffer->borrowed = true;
    return true;
}

size_t pages_lay_out(struct dataset *const *sets, size_t count, bool share) {
    size_t end = 0;
    for (size_t set = 0; set < count; set++)
        for (size_t i = 0; i < sets[set]->count; i++) {
            struct buffer *buffer = &sets[set]->buffers[i];
            bool same_copies = buffer->arg->role != ROLE_INOUT || sets[0]->copies == sets[set]->copies;
            if (!set || !share || !same_copies || !borrow(buffer, dataset_find(sets[0], buffer->arg->name)))
                end = place(buffer, sets[set]->copies, i, end);
        }
    return round_up(end ? end : 1, (size_t)sysconf(_SC_PAGESIZE));
}

/* A policy that we inherited, as from numactl, is the user's choice. Where binding is refused, as in most containers,
 * pages_describe() still tells where the memory went. */
static void bind_memory(const struct pages *pages, const struct topology *topology, const struct placement *placement) {
    hwloc_membind_policy_t inherited = HWLOC_MEMBIND_FIRSTTOUCH;
    hwloc_bitmap_t nodes = checked(hwloc_bitmap_alloc());
    hwloc_get_membind(topology->hwloc, nodes, &inherited, HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
    hwloc_bitmap_free(nodes);
    bool several = hwloc_bitmap_weight(placement->nodes) > 1;
    if (inherited == HWLOC_MEMBIND_FIRSTTOUCH)
        hwloc_set_area_membind(topology->hwloc, pages->base, pages->size, placement->nodes,
                               several ? HWLOC_MEMBIND_INTERLEAVE : HWLOC_MEMBIND_BIND, HWLOC_MEMBIND_BYNODESET);
}

bool pages_open(struct pages *pages, size_t size, const struct topology *topology, const struct placement *placement,
                struct error *err) {
    if (!memory_check(size, "its buffers", err)) return false;
    *pages = (struct pages){.fd = memfd_create("plumbline-buffers", MFD_CLOEXEC), .size = size};
    if (pages->fd < 0) return fail_errno(err, "cannot make the kernel's buffers");
    void *base = ftruncate(pages->fd, (off_t)size) == 0
                     ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, pages->fd, 0)
                     : MAP_FAILED;
    if (base == MAP_FAILED) {
        error_set_errno(err, "cannot make %zu bytes of buffers", size);
        close(pages->fd);
        return false;
    }
    pages->base = base;
    bind_memory(pages, topology, placement);
    madvise(base, size, MADV_POPULATE_WRITE); /* one call in place of a fault for each page */
    return true;
}

bool pages_open_twin(struct pages *pages, const struct topology *topology, const struct placement *placement) {
    struct pages twin;
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (pages->size > LARGEST_TWIN || pages->size > memory / MEMORY_OVER_TWIN ||
        !pages_open(&twin, pages->size + sizeof(struct handover), topology, placement, ERROR_IGNORED))
        return false;
    pages->twin_fd = twin.fd;
    pages->twin_base = twin.base;
    return true;
}

struct pages pages_twin(const struct pages *pages) {
    return (struct pages){pages->twin_fd, pages->twin_base, .size = pages->size + sizeof(struct handover)};
}

struct handover *pages_handover(const struct pages *pages) {
    return (void *)(pages->twin_base + pages->size);
}

void pages_load(const struct pages *pages, const struct dataset *data) {
    for (const struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++) {
        if (buffer->borrowed) continue;
        size_t bytes = arg_span_bytes(buffer->arg);
        char *content = pages->base + (buffer->arg->role == ROLE_INOUT ? buffer->pristine : buffer->offset);
        memset(pages->base + buffer->offset - FENCE_SIZE, FENCE_BYTE, FENCE_SIZE);
        memset(pages->base + buffer->offset + bytes, FENCE_BYTE, FENCE_SIZE);
        if (buffer->arg->span) {
            memset(pages->base + buffer->offset, FENCE_BYTE, bytes);
            memset(content, FENCE_BYTE, bytes);
        }
        if (buffer->initial) strided_scatter(buffer->arg, content, buffer->initial);
    }
}

const char *pages_elements(const char *base, const struct buffer *buffer) {
    if (!buffer->arg->span) return base + buffer->offset;
    strided_gather(buffer->arg, buffer->gathered, base + buffer->offset);
    return buffer->gathered;
}

/* All ones is a NaN in every float format. */
unsigned char pages_poison_byte(const struct dtype *type, unsigned round) {
    return !dtype_is_integer(type) ? 0xff : round % 2 ? 0x5a : 0xa5;
}

bool pages_is_poison(const struct arg *arg, const void *elements, size_t index, unsigned round) {
    const unsigned char *element = (const unsigned char *)elements + index * arg->type->size;
    return *element == pages_poison_byte(arg->type, round) && memcmp(element, element + 1, arg->type->size - 1) == 0;
}

void pages_poison(const struct pages *pages, const struct dataset *data, unsigned round) {
    for (const struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++)
        if (!buffer->initial)
            strided_set(buffer->arg, pages->base + buffer->offset, pages_poison_byte(buffer->arg->type, round));
}

/* A memfd gets huge pages by the system's setting for shared memory, not by that for malloc. */
static bool has_huge_pages(struct arena *arena, const struct pages *pages) {
    const char *summary = pages->size >= HUGE_PAGE ? file_read_value(arena, "/proc/self/smaps_rollup") : NULL;
    const char *line = summary ? strstr(summary, "ShmemPmdMapped:") : NULL;
    return line && strtol(strchr(line, ':') + 1, NULL, 10) > 0;
}

void pages_describe(struct arena *arena, struct run_placement *placement, const struct pages *pages,
                    const struct topology *topology) {
    hwloc_bitmap_t nodes = bitmap_new(arena);
    if (hwloc_topology_is_thissystem(topology->hwloc) &&
        hwloc_get_area_memlocation(topology->hwloc, pages->base, pages->size, nodes, HWLOC_MEMBIND_BYNODESET) == 0)
        placement->memory_nodes = bitmap_indices(arena, nodes);
    const char *huge = has_huge_pages(arena, pages)
                           ? file_read_value(arena, "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size")
                           : NULL;
    placement->page_size = huge ? strtol(huge, NULL, 10) : sysconf(_SC_PAGESIZE);
}

static void unmap(struct pages pages) {
    if (!pages.base) return;
    munmap(pages.base, pages.size);
    close(pages.fd);
}

void pages_close(struct pages *pages) {
    unmap(*pages);
    unmap(pages_twin(pages));
    pages->base = pages->twin_base = NULL;
}
