/* For tests/run/test_identity.py. Each line of the input names a library and then those that it loads. Each line of the
 * output has HASH:LAYOUT:SIZE for each kernel that the arguments name, or nothing if a file is no library. */
#include "base/file.h"
#include "harness/code/library.h"
#include "harness/code/reach.h"

#include <stdlib.h>

static void identify(const char *line, char **kernels) {
    SCRATCH_ARENA(arena);
    struct strings paths = strings_split(&arena, line, " \n");
    struct linked_library *libraries = arena_alloc(&arena, paths.count, sizeof *libraries);
    for (size_t i = 0; i < paths.count; i++) {
        struct elf_file file;
        struct elf_summary summary;
        if (!elf_file_open(&arena, &file, paths.items[i], ERROR_IGNORED)) return;
        elf_summarise_bytes(&summary, (const char *)file.data, file.length);
        libraries[i] =
            (struct linked_library){path_name(paths.items[i]), .library = library_make(&arena, &file, summary)};
    }
    for (; paths.count && *kernels; kernels++) {
        struct kernel_identity identity = kernel_identify(&(struct linked_program){libraries, .count = paths.count},
                                                          &(struct entry_names){.entries = STRINGS(&arena, *kernels)});
        printf("%s:%s:%ju ", identity.hash.hex, identity.layout.hex, (uintmax_t)identity.size);
    }
}

int main(int argc, char **argv) {
    char *line = NULL;
    for (size_t size = 0; argc > 1 && getline(&line, &size, stdin) > 0; putchar('\n')) identify(line, argv + 1);
    free(line);
    return 0;
}
