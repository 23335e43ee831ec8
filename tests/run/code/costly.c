/* costly MILLISECONDS MEBIBYTES [SLEEP]: a compiler whose CPU time and memory are the same on any machine. */
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

int main(int argc, char **argv) {
    size_t size = strtoul(argv[2], NULL, 10) << 20;
    if (size && mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED) return 1;
    while (clock() < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000)) continue;
    /* The virtual clock replaces usleep(), and this wait must be real. */
    return argc > 3 && poll(NULL, 0, (int)strtol(argv[3], NULL, 10)) != 0;
}
