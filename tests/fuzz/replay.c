/* Runs each target on the inputs that are kept for it. It must refuse those named refused-*, and take all others. */
#include "base/file.h"
#include "tests/fuzz/fuzz.h"

static void replay(struct arena *arena, const char *folder) {
    fuzz_target *target = fuzz_find(path_name(folder));
    struct strings names;
    struct error err;
    require_ok(folder_list(arena, &names, folder, &err), &err);
    require(target && names.count);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        char *data = NULL;
        size_t length = 0;
        fprintf(stderr, "%s\n", path);
        require_ok(file_read(arena, &data, &length, path, SIZE_MAX, &err), &err);
        require(fuzz_run(target, data, length) != text_starts(names.items[i], "refused-"));
    }
}

int main(int argc, char **argv) {
    struct arena arena = {0};
    require(argc == 2);
#define FUZZ_REPLAY(name) replay(&arena, path_join(&arena, argv[1], #name));
    FUZZ_TARGETS(FUZZ_REPLAY)
    arena_free(&arena);
    return 0;
}
