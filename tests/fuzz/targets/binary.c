/* ELF files and NumPy's arrays. */
#include "harness/code/elf.h"
#include "harness/measure/dataset.h"
#include "tests/fuzz/fuzz.h"

static bool read_array(struct arena *arena, const char *type, const char *data, size_t length) {
    struct arg arg = {"x", dtype_find(type), .rank = 2, .shape = {2, 3}, .count = 6};
    struct error err = {0};
    size_t offset = 0;
    if (!array_file_locate(arena, &offset, &arg, data, length, &err)) return fuzz_refused(&err, ERR_FAILED);
    require(offset <= length && length - offset == arg_bytes(&arg));
    return true;
}

bool fuzz_binary(struct arena *arena, const char *data, size_t length) {
    struct elf_summary summary;
    /* Without the NUL, so that a read of it is seen. */
    data = memcpy(arena_alloc(arena, length, 1), data, length);
    if (!elf_summarise_bytes(&summary, data, length))
        return read_array(arena, "float32", data, length) || read_array(arena, "bfloat16", data, length);
    require(summary.code_size <= length && strlen(summary.digest.hex) == 40);
    return true;
}
