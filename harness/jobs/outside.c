/* A suite outside the repository can change with no commit. */
#include "harness/jobs/parts.h"

#include "harness/code/elf.h"
#include "harness/suite/kind.h"

const char *outside_suite_hash(struct arena *arena, struct session *session, const struct bench_case *bench) {
    const struct function *function = &bench->function;
    if (path_below(session->root, bench->suite->file) || path_below(session->host.data, bench->suite->file)) return "";
    struct strings names = STRINGS(arena, bench->suite->file), hashes = {0};
    strings_extend(arena, &names, function->generate);
    strings_extend(arena, &names, function->depends);
    strings_extend(arena, &names, function->sources);
    /* A command's scripts and data belong to the suite. Its program, like a library, may be the code under test. */
    for (size_t i = 1; function->kind->launches && !function->generate.count && i < function->settings.count; i += 2) {
        const char *path = path_join(arena, bench->suite->folder, function->settings.items[i]);
        if (path_below(bench->suite->folder, path) && !elf_is_file(path)) strings_push(arena, &names, path);
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, bench->suite->folder, names.items[i]);
        bool generated = function->generate.count && strings_contain(function->sources, names.items[i]);
        if (generated || file_is_folder(path) || text_equal(names.items[i], function->library ? function->library : ""))
            continue;
        strings_push(arena, &hashes, fingerprint_text(arena, &session->lab.cache.fingerprints, path));
    }
    return hash_hex(arena, hashes);
}
