/* bench-redirect.so, an LD_AUDIT module. Where the folder PLUMBLINE_LIBRARIES holds a library of the name that is
 * asked for, it is loaded from there: by DT_NEEDED or dlopen, by name or by path, whatever the RPATH says.
 * Otherwise an old kernel would run with today's library, and hide the library's regression. */
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned int la_version(unsigned int version) {
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* The signature is glibc's. */
// NOLINTNEXTLINE(readability-non-const-parameter,readability-inconsistent-declaration-parameter-name)
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag) {
    (void)cookie;
    static char path[PATH_MAX];
    const char *folder = getenv("PLUMBLINE_LIBRARIES"), *slash = strrchr(name, '/');
    if (flag != LA_SER_ORIG || !folder) return (char *)name;
    snprintf(path, sizeof path, "%s/%s", folder, slash ? slash + 1 : name);
    return access(path, F_OK) == 0 ? path : (char *)name;
}
