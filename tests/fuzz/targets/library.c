/* What the kernels of a shared library reach, and the signatures that TVM leaves there. */
#include "harness/code/library.h"
#include "harness/code/reach.h"
#include "harness/kinds/tvm/discover.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_KERNELS = 32 };

static struct kernel_identity identify(struct arena *arena, struct library *library, const char *kernel) {
    return kernel_identify(&(struct linked_program){&(struct linked_library){"", .library = library}, .count = 1},
                           &(struct entry_names){.entries = STRINGS(arena, kernel)});
}

static void read_signatures(struct arena *arena, const struct elf_file *file) {
    json_t *functions = tvm_list_functions(arena, file), *text = NULL;
    const char *name = NULL;
    struct tvm_signature signature;
    json_object_foreach(functions, name, text) {
        require(json_is_null(text) ||
                (tvm_signature_parse(arena, &signature, json_string_value(text)) && text_equal(signature.name, name)));
    }
}

/* A library remembers what it has worked out, so the order in which its kernels are asked for must not matter. */
bool fuzz_library(struct arena *arena, const char *data, size_t length) {
    struct elf_file file;
    struct elf_summary summary;
    /* Without the NUL, so that a read of it is seen. */
    data = memcpy(arena_alloc(arena, length, 1), data, length);
    if (!elf_file_parse(arena, &file, data, length) || !elf_summarise_bytes(&summary, data, length)) return false;
    elf_file_read_tables(arena, &file);
    read_signatures(arena, &file);
    struct library *forwards = library_make(arena, &file, summary), *backwards = library_make(arena, &file, summary);
    struct kernel_identity identities[MOST_KERNELS];
    struct strings kernels = STRINGS(arena, "absent");
    for (size_t i = 0; i < file.dynamic_count && kernels.count < MOST_KERNELS; i++)
        if (file.symbols[i].is_exported) strings_push(arena, &kernels, file.symbols[i].name);
    for (size_t i = 0; i < kernels.count; i++) identities[i] = identify(arena, forwards, kernels.items[i]);
    for (size_t i = kernels.count; i-- > 0;) {
        struct kernel_identity again = identify(arena, backwards, kernels.items[i]);
        require_same(again.hash.hex, identities[i].hash.hex);
        require_same(again.layout.hex, identities[i].layout.hex);
        require(again.size == identities[i].size);
    }
    return true;
}
