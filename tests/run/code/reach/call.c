/* Each line of the input names a library and kernels in it. Each line of the output has a checksum of what each of them
 * returns, up to the first that crashes or hangs. It starts with "loaded" if the library could be. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUTS = 64 };

static void call_kernels(char *line) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
    void *library = dlopen(strtok(line, " \n"), RTLD_NOW);
    if (!library) return;
    dprintf(STDOUT_FILENO, "loaded ");
    for (const char *name; (name = strtok(NULL, " \n"));) {
        long (*kernel)(long) = dlsym(library, name);
        unsigned long sum = 0;
        for (long x = 0; kernel && x < INPUTS; x++) sum = sum * 1000003 + (unsigned long)kernel(x);
        dprintf(STDOUT_FILENO, "%lx ", sum);
    }
}

int main(void) {
    for (char line[4096]; fgets(line, sizeof line, stdin); dprintf(STDOUT_FILENO, "\n")) {
        if (fork() == 0) call_kernels(line), _exit(0);
        wait(NULL);
    }
    return 0;
}
