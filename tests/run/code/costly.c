/* costly MILLISECONDS MEBIBYTES [SLEEP]: a compiler whose CPU time and memory are the same on any machine. */
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    size_t size = strtoul(argv[2], NULL, 10) << 20;
    if (size && mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED) return 1;
    while (clock() < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000)) continue;
    return argc > 3 && usleep(1000 * (unsigned)strtoul(argv[3], NULL, 10)) != 0;
}
