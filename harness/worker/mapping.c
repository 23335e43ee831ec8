#include "harness/worker/parts.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t size;
static char *home;   /* where the kernel finds its buffers */
static char *parked; /* the copy that is not there */
static bool twin_is_home;

static char *map(void *wish, size_t length, int fd) {
    void *address = mmap(wish, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    close(fd);
    return address == MAP_FAILED ? NULL : address;
}

char *mapping_open(const struct worker_job *job, int fd, struct error *err) {
    size = job->pages_size;
    home = map((void *)job->pages_address, size, fd); // NOLINT(performance-no-int-to-ptr): chosen in another process
    if (!home) error_set(err, ERR_FAILED, "cannot map the kernel's buffers: %s", strerror(errno));
    return home;
}

static bool move(void *from, void *to) {
    return mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

/* The page tables move along, so no call pays for faults afterwards. */
bool mapping_choose(bool twin, struct error *err) {
    if (twin == twin_is_home) return true;
    void *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED || !move(home, room) || !move(parked, home))
        return fail(err, ERR_FAILED, "cannot move the kernel's buffers: %s", strerror(errno));
    parked = room;
    twin_is_home = twin;
    return true;
}

struct handover *mapping_open_twin(int fd) {
    parked = map(NULL, size + sizeof(struct handover), fd);
    struct handover *handover = parked ? (void *)(parked + size) : NULL;
    return handover && mapping_choose(true, ERROR_IGNORED) ? handover : NULL;
}
