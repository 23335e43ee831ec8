/* Calls a kernel twice, for Callgrind: driver LIBRARY SYMBOL INPUT. The buffers lie as bench-run would put them. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PAGE = 4096, FENCE = 128, STAGGER = 640, ALIGNMENT = 16 << 20 };

int main(int count, char **words) {
    struct stat input;
    void *library = count == 4 ? dlopen(words[1], RTLD_NOW) : NULL;
    void (*kernel)(void *, void *) = library ? dlsym(library, words[2]) : NULL;
    if (!kernel || stat(words[3], &input) != 0) return 2;
    size_t bytes = (size_t)input.st_size, second = (FENCE + bytes + FENCE + PAGE - 1) / PAGE * PAGE + FENCE + STAGGER;
    void *pages = NULL;
    if (posix_memalign(&pages, ALIGNMENT, second + bytes) != 0) return 2;
    FILE *file = fopen(words[3], "rb");
    if (!file || fread((char *)pages + FENCE, 1, bytes, file) != bytes) exit(2);
    memset((char *)pages + second, 0xff, bytes);
    for (int call = 0; call < 2; call++) kernel((char *)pages + FENCE, (char *)pages + second);
    exit(0);
}
