/* Prints the file that its last argument names, with no help from the dynamic loader or from open().
 * With two arguments, the first says what to do before: set up "io_uring", or make a call of "i386".
 * Exits with 77 if this kernel cannot do that. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SKIP = 77, I386_GETPID = 20 };

static void skip(int number) {
    (void)number;
    _exit(SKIP);
}

static void call_as_i386(void) {
    signal(SIGSEGV, skip);
#ifdef __x86_64__
    int number = I386_GETPID;
    __asm__ volatile("int $0x80" : "+a"(number) : : "r8", "r9", "r10", "r11");
#else
    raise(SIGSEGV);
#endif
}

int main(int argc, char **argv) {
    char text[64];
    if (!strcmp(argv[1], "io_uring") && syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0}) < 0) return SKIP;
    if (!strcmp(argv[1], "i386")) call_as_i386();
    ssize_t length = read((int)syscall(SYS_openat, AT_FDCWD, argv[argc - 1], O_RDONLY), text, sizeof text);
    return length < 0 || write(STDOUT_FILENO, text, (size_t)length) != length;
}
