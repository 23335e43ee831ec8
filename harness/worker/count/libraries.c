/* Whose code lies at an address. */
#include "base/file.h"
#include "harness/worker/count/translator.h"

#include <dlfcn.h>
#include <link.h>

enum { MOST_LIBRARIES = 1024 };

static const char *const shared[] = {"libc.so", "libm.so", "libpthread.so", "ld-linux", "libstdc++.so", "libgcc_s.so"};
static const char *const unseen[] = {"linux-vdso", "libasan.so", "libubsan.so", "libclang_rt."};
static const char *const thread_pools[] = {"libgomp.so",  "libgomp-",  "libomp.so",        "libomp-",
                                           "libiomp5.so", "libtbb.so", "libtvm_runtime.so"};
static const char *const waiting_functions[] = {
    "pthread_create",    "pthread_join",           "pthread_mutex_lock",  "pthread_mutex_unlock", "pthread_spin_lock",
    "pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_signal", "pthread_barrier_wait", "sem_wait",
    "sem_post",          "pthread_cond_broadcast", "sched_yield"};

static const struct library generated = {"", .role = LIBRARY_OF_KERNEL};
static struct library libraries[MOST_LIBRARIES];
static size_t library_count;
static uintptr_t waiting_addresses[ARRAY_LEN(waiting_functions)];

struct survey {
    const char *glue;
    bool is_threaded;
};

static bool is_among(const char *path, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_starts(path_name(path), prefixes[i])) return true;
    return false;
}

static enum library_role role_of(const char *path, const struct survey *survey) {
    if (!*path) return LIBRARY_OF_HARNESS; /* the worker itself */
    if (survey->glue && text_equal(path, survey->glue)) return LIBRARY_GLUE;
    if (is_among(path, shared, ARRAY_LEN(shared))) return LIBRARY_SHARED;
    if (is_among(path, unseen, ARRAY_LEN(unseen))) return LIBRARY_UNSEEN;
    bool waits = survey->is_threaded && is_among(path, thread_pools, ARRAY_LEN(thread_pools));
    return waits ? LIBRARY_OF_HARNESS : LIBRARY_OF_KERNEL;
}

static int note(struct dl_phdr_info *loaded, size_t size, void *survey) {
    (void)size;
    struct library library = {loaded->dlpi_name, loaded->dlpi_addr, UINTPTR_MAX, 0, role_of(loaded->dlpi_name, survey)};
    for (const ElfW(Phdr) *header = loaded->dlpi_phdr; header < loaded->dlpi_phdr + loaded->dlpi_phnum; header++) {
        uintptr_t start = library.base + header->p_vaddr;
        if (header->p_type != PT_LOAD) continue;
        if (start < library.start) library.start = start;
        if (start + header->p_memsz > library.end) library.end = start + header->p_memsz;
    }
    libraries[library_count++] = library;
    return library_count == MOST_LIBRARIES;
}

void libraries_note(const char *glue, bool is_threaded) {
    if (dl_iterate_phdr(note, &(struct survey){glue, is_threaded})) counts_give_up("it loads too many libraries");
    for (size_t i = 0; is_threaded && i < ARRAY_LEN(waiting_functions); i++)
        waiting_addresses[i] = (uintptr_t)dlsym(RTLD_DEFAULT, waiting_functions[i]);
}

const struct library *library_enter(struct target *target) {
    const struct library *library = &generated;
    for (size_t i = 0; i < library_count; i++)
        if (target->address >= libraries[i].start && target->address < libraries[i].end) library = &libraries[i];
    for (size_t i = 0; i < ARRAY_LEN(waiting_addresses); i++)
        if (target->address == waiting_addresses[i]) target->for_kernel = false;
    if (library->role != LIBRARY_SHARED && library->role != LIBRARY_UNSEEN)
        target->for_kernel = library->role != LIBRARY_OF_HARNESS;
    return library;
}

bool library_is_counted(const struct library *library, bool for_kernel) {
    return library->role == LIBRARY_OF_KERNEL || (library->role == LIBRARY_SHARED && for_kernel);
}
