#include "base/file.h"
#include "harness/worker/movable.h"
#include "harness/worker/parts.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096, HANDLE_WORDS = 128 };
/* A copy must lie within 2 GiB of its data. Free addresses are looked for in steps below the library. */
static const uintptr_t REACH = 1 << 30, SEARCH_STEP = 32 << 20;
/* Zeroed data beyond this is taken for buffers, which hold no pointers to code. */
static const size_t MOST_ZEROED_DATA = 1 << 20;

struct library {
    const struct movable_library *plan;
    char *base;       /* where the loader put it */
    char *current;    /* what stands for that in the copy that runs */
    uint64_t first;   /* the address of the first byte to copy */
    char *areas[2];   /* used in turn, so that a stale pointer faults instead of landing in the middle of other code */
    size_t area_size; /* of each */
    char ***pointers; /* the variables and table entries that lead into its code */
    size_t pointer_count;
};

static struct library *libraries;
static size_t library_count, moves;

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as integers
static char *pointer_to(uintptr_t address) {
    return (char *)address;
}
// NOLINTEND(performance-no-int-to-ptr)

static bool leads_into(const struct library *library, const char *pointer) {
    uintptr_t address = (uintptr_t)pointer - (uintptr_t)library->current;
    return address >= library->plan->code.start && address < library->plan->code.end;
}

static bool protect(char *start, size_t length, int protection) {
    size_t offset = (uintptr_t)start % PAGE;
    return mprotect(start - offset, length + offset, protection) == 0;
}

static int find_base(struct dl_phdr_info *loaded, size_t size, void *context) {
    (void)size;
    struct library *library = context;
    if (!text_equal(loaded->dlpi_name, library->plan->path)) return 0;
    library->base = library->current = pointer_to(loaded->dlpi_addr);
    return 1;
}

static bool reserve_areas(struct library *library, struct error *err) {
    struct address_range all = library->plan->code, tables = library->plan->jump_tables;
    if (tables.end && tables.start < all.start) all.start = tables.start;
    if (tables.end > all.end) all.end = tables.end;
    library->first = all.start - all.start % PAGE;
    library->area_size = ((all.end - library->first) / PAGE + 2) * PAGE;
    uintptr_t base = (uintptr_t)library->base;
    for (uintptr_t distance = 0; distance < REACH && all.end < REACH / 2; distance += SEARCH_STEP) {
        char *area =
            mmap(pointer_to(base - distance), 2 * library->area_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (area == MAP_FAILED) break;
        library->areas[0] = area;
        library->areas[1] = area + library->area_size;
        if ((uintptr_t)area - (base - REACH) < 2 * REACH) return true;
        munmap(area, 2 * library->area_size);
    }
    return fail(err, ERR_FAILED, "there is no room for a copy of its code near its data");
}

/* Any word that holds an address in the code is taken for a pointer: no other number is likely to look like one. */
static void note_pointer(struct arena *arena, char **place) {
    for (struct library *library = libraries; library < libraries + library_count; library++)
        if (leads_into(library, *place)) *ARENA_PUSH(arena, library->pointers, library->pointer_count) = place;
}

struct pointer_search {
    struct arena *arena;
    const char *folder;
};

/* This finds the slots of the GOT, tables of functions, and what a kernel has chosen in its first call. */
static int find_pointers(struct dl_phdr_info *loaded, size_t size, void *context) {
    (void)size;
    const struct pointer_search *search = context;
    if (!text_starts(loaded->dlpi_name, search->folder)) return 0;
    for (const ElfW(Phdr) *header = loaded->dlpi_phdr; header < loaded->dlpi_phdr + loaded->dlpi_phnum; header++) {
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_W)) continue;
        uintptr_t start = loaded->dlpi_addr + header->p_vaddr;
        size_t length = header->p_filesz + MOST_ZEROED_DATA;
        if (length > header->p_memsz) length = header->p_memsz;
        if (!protect(pointer_to(start), length, PROT_READ | PROT_WRITE)) continue;
        for (uintptr_t at = start + -start % sizeof(char *); at + sizeof(char *) <= start + length;
             at += sizeof(char *))
            note_pointer(search->arena, (char **)pointer_to(at));
    }
    return 0;
}

/* A set-up often picks a function and stores it in its context, whose size is not known. The system reads it for us,
 * and stops where the memory ends. */
static void find_pointers_of_handle(struct arena *arena, char **handle) {
    char *words[HANDLE_WORDS];
    struct iovec ours = {words, sizeof words}, theirs = {handle, sizeof words};
    ssize_t length = (uintptr_t)handle % sizeof *words ? 0 : process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0);
    for (ssize_t i = 0; i < length / (ssize_t)sizeof *words; i++)
        for (struct library *library = libraries; library < libraries + library_count; library++)
            if (leads_into(library, words[i]))
                *ARENA_PUSH(arena, library->pointers, library->pointer_count) = handle + i;
}

static bool add_library(struct arena *arena, const struct movable_library *plan, struct error *err) {
    struct library *library = ARENA_PUSH(arena, libraries, library_count);
    *library = (struct library){.plan = plan};
    if (!dl_iterate_phdr(find_base, library)) return fail(err, ERR_FAILED, "%s is not loaded", path_name(plan->path));
    return reserve_areas(library, err);
}

bool copies_open(struct arena *arena, const char *folder, int fd, struct error *err) {
    struct stat info;
    const char *plans =
        fstat(fd, &info) == 0 ? mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    if (plans == MAP_FAILED) return fail(err, ERR_FAILED, "cannot read how to move its code");
    for (const char *at = plans; at < plans + info.st_size;) {
        const struct movable_library *plan = (const struct movable_library *)at;
        if (!add_library(arena, plan, err)) return false;
        at += movable_library_size(plan->count);
    }
    dl_iterate_phdr(find_pointers, &(struct pointer_search){arena, folder});
    for (size_t i = 0; caller_entry(i); i++) note_pointer(arena, (char **)caller_entry(i));
    if (caller_handle()) find_pointers_of_handle(arena, caller_handle());
    return true;
}

static void copy_range(char *copy, const char *base, struct address_range range) {
    if (range.end) memcpy(copy + range.start, base + range.start, range.end - range.start);
}

static void write_copy(const struct library *library, char *copy) {
    const struct movable_library *plan = library->plan;
    uint32_t shift = (uint32_t)((uintptr_t)copy - (uintptr_t)library->base);
    copy_range(copy, library->base, plan->code);
    copy_range(copy, library->base, plan->jump_tables);
    for (size_t i = 0; i < plan->count; i++) {
        uint32_t distance = 0;
        memcpy(&distance, copy + plan->displacements[i], sizeof distance);
        distance -= shift;
        memcpy(copy + plan->displacements[i], &distance, sizeof distance);
    }
}

/* Code that is left behind may not run, or a part of the kernel would stay where it was without anyone knowing. */
static bool retire_current(const struct library *library) {
    struct address_range code = library->plan->code;
    return moves ? protect(library->areas[(moves - 1) % 2], library->area_size, PROT_NONE)
                 : protect(library->base + code.start, code.end - code.start, PROT_READ);
}

static bool move_library(struct library *library, unsigned offset) {
    const char *entry = caller_entry(0) ? *caller_entry(0) : NULL;
    uintptr_t entry_address = leads_into(library, entry) ? (uintptr_t)entry - (uintptr_t)library->current : 0;
    char *area = library->areas[moves % 2];
    char *copy = pointer_to((uintptr_t)area - library->first + (offset - entry_address) % PAGE);
    if (!protect(area, library->area_size, PROT_READ | PROT_WRITE)) return false;
    write_copy(library, copy);
    if (!protect(area, library->area_size, PROT_READ | PROT_EXEC)) return false;
    for (char ***place = library->pointers; place < library->pointers + library->pointer_count; place++)
        if (leads_into(library, **place)) **place = copy + ((uintptr_t) * *place - (uintptr_t)library->current);
    library->current = copy;
    return retire_current(library);
}

bool copies_move(unsigned offset, struct error *err) {
    for (size_t i = 0; i < library_count; i++)
        if (!move_library(&libraries[i], offset)) return fail(err, ERR_FAILED, "the system lets no copy of code run");
    moves++;
    return true;
}
