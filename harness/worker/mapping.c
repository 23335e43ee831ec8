#include "harness/worker/parts.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct worker_job *job;
static char *home;   /* where the kernel finds its buffers */
static char *parked; /* the copies that are not there */
static bool twin_is_home[MOST_ARGS + 1];

static char *map(void *wish, size_t length, int fd) {
    void *address = mmap(wish, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    close(fd);
    return address == MAP_FAILED ? NULL : address;
}

char *mapping_open(const struct worker_job *opened, int fd, struct error *err) {
    job = opened;
    home = map((void *)job->pages_address, job->pages_size, fd); // NOLINT(performance-no-int-to-ptr): chosen elsewhere
    if (!home) error_set(err, ERR_FAILED, "cannot map the kernel's buffers: %s", strerror(errno));
    return home;
}

static bool move(void *from, void *to, size_t size) {
    return mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

/* No two buffers share a page. The page tables move along, so no call pays for faults afterwards. */
static bool exchange(const struct job_arg *arg) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), start = arg->offset / page * page;
    size_t size = arg->offset - start + (job->copies - 1) * arg->stride + arg->bytes;
    void *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && move(home + start, room, size) && move(parked + start, home + start, size) &&
           move(room, parked + start, size);
}

bool mapping_choose(enum twin_use use, struct error *err) {
    for (size_t i = 0; i < job->arg_count; i++) {
        const struct job_arg *arg = &job->args[i];
        bool twin = use == TWIN_FOR_ALL || (use == TWIN_FOR_OUTPUTS && arg->role != ROLE_IN);
        if (arg->role == ROLE_SCALAR || !arg->bytes || twin == twin_is_home[i]) continue;
        if (!exchange(arg)) return fail(err, ERR_FAILED, "cannot move the kernel's buffers: %s", strerror(errno));
        twin_is_home[i] = twin;
    }
    return true;
}

struct handover *mapping_open_twin(int fd) {
    parked = map(NULL, job->pages_size + sizeof(struct handover), fd);
    return parked && mapping_choose(TWIN_FOR_OUTPUTS, ERROR_IGNORED) ? (void *)(parked + job->pages_size) : NULL;
}
