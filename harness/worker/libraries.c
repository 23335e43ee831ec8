#include "harness/worker/libraries.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* A larger one would take longer to copy than a pair lives. */
enum { LARGEST_RENEWED_SEGMENT = 16 << 20 };

static size_t own_count;

static int count(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)library, (void)size, (void)unused;
    own_count++;
    return 0;
}

void libraries_mark(void) {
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

/* Writing to a private mapping copies the page. The mapping keeps its file's name, which profilers need. */
static void renew_segment(uintptr_t start, size_t length, int protection) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *first = (void *)(start - start % page); // NOLINT(performance-no-int-to-ptr): the loader gives integers
    length += start % page;
    if (length > LARGEST_RENEWED_SEGMENT || mprotect(first, length, protection | PROT_WRITE) != 0) return;
    madvise(first, length, MADV_POPULATE_WRITE);
    mprotect(first, length, protection);
}

static int renew(struct dl_phdr_info *library, size_t size, void *folder) {
    (void)size;
    for (size_t i = 0; text_starts(library->dlpi_name, folder) && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            renew_segment(library->dlpi_addr + segment->p_vaddr, segment->p_memsz,
                          PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0));
    }
    return 0;
}

void libraries_renew_pages(const char *folder) {
    dl_iterate_phdr(renew, (void *)folder);
}
