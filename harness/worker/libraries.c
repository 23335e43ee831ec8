#include "harness/worker/parts.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* Larger ones would take longer to copy than a pair lives, and than a turn lasts. */
enum { LARGEST_RENEWED_SEGMENT = 16 << 20, LARGEST_MOVABLE_SEGMENT = 256 << 10, MOST_MOVABLE_SEGMENTS = 4 };

static size_t own_count;

static int count(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)library, (void)size, (void)unused;
    own_count++;
    return 0;
}

void libraries_count_own(void) {
    dl_iterate_phdr(count, NULL);
}

struct listing {
    struct reply *reply;
    size_t visited;
};

static int list(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    struct listing *listing = context;
    struct reply *reply = listing->reply;
    size_t length = strlen(library->dlpi_name) + 1;
    if (++listing->visited <= own_count) return 0;
    if (reply->count + length > sizeof reply->text) return 1;
    memcpy(reply->text + reply->count, library->dlpi_name, length);
    reply->count += length;
    return 0;
}

bool libraries_list(struct reply *reply, struct error *err) {
    return dl_iterate_phdr(list, &(struct listing){reply, 0}) == 0 ||
           fail(err, ERR_FAILED, "the kernel loads too many libraries");
}

struct segment {
    void *start;
    size_t length;
    int protection;
};

/* The code that is small enough to move before every turn. */
static struct segment movable[MOST_MOVABLE_SEGMENTS];
static size_t movable_count;

/* Writing to a private mapping copies the page. The mapping keeps its file's name, which profilers need. */
static void copy_pages(struct segment segment) {
    if (mprotect(segment.start, segment.length, segment.protection | PROT_WRITE) != 0) return;
    madvise(segment.start, segment.length, MADV_POPULATE_WRITE);
    mprotect(segment.start, segment.length, segment.protection);
}

/* The old pages are parked elsewhere, not freed: the system would hand the same ones straight back. */
static void replace_pages(struct segment segment) {
    if (mremap(segment.start, segment.length, segment.length, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL) != MAP_FAILED)
        copy_pages(segment);
}

static struct segment segment_of(const struct dl_phdr_info *library, const ElfW(Phdr) * header) {
    uintptr_t start = library->dlpi_addr + header->p_vaddr, offset = start % (uintptr_t)sysconf(_SC_PAGESIZE);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
    return (struct segment){(void *)(start - offset), header->p_memsz + offset,
                            PROT_READ | (header->p_flags & PF_X ? PROT_EXEC : 0)};
}

/* Code that the loader has patched cannot be read from the file again. */
static bool is_patched(const struct dl_phdr_info *library) {
    for (const ElfW(Phdr) *header = library->dlpi_phdr; header < library->dlpi_phdr + library->dlpi_phnum; header++) {
        if (header->p_type != PT_DYNAMIC) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): as above
        for (const ElfW(Dyn) *entry = (void *)(library->dlpi_addr + header->p_vaddr); entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_TEXTREL || (entry->d_tag == DT_FLAGS && (entry->d_un.d_val & DF_TEXTREL)))
                return true;
    }
    return false;
}

static int renew(struct dl_phdr_info *library, size_t size, void *folder) {
    (void)size;
    if (!text_starts(library->dlpi_name, folder)) return 0;
    for (const ElfW(Phdr) *header = library->dlpi_phdr; header < library->dlpi_phdr + library->dlpi_phnum; header++) {
        if (header->p_type != PT_LOAD || (header->p_flags & PF_W)) continue;
        struct segment segment = segment_of(library, header);
        if (segment.length <= LARGEST_RENEWED_SEGMENT) copy_pages(segment);
        if ((header->p_flags & PF_X) && segment.length <= LARGEST_MOVABLE_SEGMENT &&
            movable_count < MOST_MOVABLE_SEGMENTS && !is_patched(library))
            movable[movable_count++] = segment;
    }
    return 0;
}

void libraries_renew_pages(const char *folder) {
    dl_iterate_phdr(renew, (void *)folder);
}

void libraries_move_code(void) {
    for (size_t i = 0; i < movable_count; i++) replace_pages(movable[i]);
}
