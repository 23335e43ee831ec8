/* A bundle's kernel_hash, kernel_layout and kernel_size. */
#include "harness/build/parts.h"
#include "harness/code/library.h"
#include "harness/code/reach.h"
#include "harness/suite/kind.h"
#include "harness/suite/model.h"
#include "harness/suite/state.h"

static const char *const USUAL_FOLDERS[] = {"/lib/x86_64-linux-gnu",
                                            "/usr/lib/x86_64-linux-gnu",
                                            "/lib/aarch64-linux-gnu",
                                            "/usr/lib/aarch64-linux-gnu",
                                            "/lib64",
                                            "/usr/lib64",
                                            "/lib",
                                            "/usr/lib"};

struct strings bundle_chosen_libraries(struct arena *arena, const struct loaded_code *code) {
    struct strings chosen = {0};
    for (size_t i = 0; i < code->system.count; i++) {
        const char *folder = path_parent(arena, code->system.items[i]);
        size_t usual = 0;
        while (usual < ARRAY_LEN(USUAL_FOLDERS) && !text_equal(folder, USUAL_FOLDERS[usual])) usual++;
        if (usual == ARRAY_LEN(USUAL_FOLDERS)) strings_push(arena, &chosen, code->system.items[i]);
    }
    strings_sort(chosen);
    return chosen;
}

/* What a system library refers to may be bound to the project's definition, as BLAS's xerbla_ is. It is known by its
 * place and not by its content, which would take long to hash. NULL if it cannot be read. */
static const struct map *names_referred_to(struct cache *cache, const char *path) {
    SCRATCH_ARENA(arena);
    struct stat info;
    struct elf_file file;
    if (stat(path, &info) != 0) return NULL;
    struct memo *memo = memo_get(
        cache, arena_printf(&arena, "system %ju %jd %s", (uintmax_t)info.st_ino, (intmax_t)info.st_mtime, path));
    if (memo->referred || !elf_file_open(&arena, &file, path, ERROR_IGNORED)) return memo->referred;
    memo->referred = arena_alloc(&memo->arena, 1, sizeof *memo->referred);
    for (size_t i = 0; i < file.relocation_count; i++)
        if (file.relocations[i].symbol) map_add(&memo->arena, memo->referred, file.relocations[i].symbol->name);
    return memo->referred;
}

static bool find_callbacks(struct arena *arena, struct cache *cache, struct linked_program *program,
                           struct strings system) {
    struct map seen = {0};
    for (size_t i = 0; i < system.count; i++) {
        const struct map *referred = names_referred_to(cache, system.items[i]);
        if (!referred) return false;
        for (const struct linked_library *own = program->libraries; own < program->libraries + program->count; own++) {
            const struct elf_file *file = &own->library->file;
            for (const struct elf_symbol *symbol = file->symbols;
                 !own->is_runtime && symbol < file->symbols + file->dynamic_count; symbol++)
                if (symbol->is_exported && map_get(referred, symbol->name) && map_add(arena, &seen, symbol->name))
                    strings_push(arena, &program->callbacks, symbol->name);
        }
    }
    strings_sort(program->callbacks);
    return true;
}

static void add_components(struct arena *arena, struct strings *parts, struct components components,
                           bool with_versions) {
    strings_printf(arena, parts, "%zu", components.count);
    for (const struct component *each = components.items; each && each < components.items + components.count; each++)
        STRINGS_APPEND(arena, parts, each->name,
                       with_versions || text_equal(each->version, SYSTEM_LIBRARY) ? each->version : "");
}

/* It takes in all that the artifact's hash does, but only the reached parts of the libraries. */
void bundle_identify_kernel(struct arena *arena, struct cache *cache, struct bundle_facts *facts,
                            const struct program *program, const struct loaded_code *code) {
    SCRATCH_ARENA(scratch);
    struct linked_library *libraries = arena_alloc(&scratch, code->count, sizeof *libraries);
    struct linked_program linked = {libraries, .count = code->count};
    struct entry_names names = {0};
    for (size_t i = 0; i < code->count; i++)
        libraries[i] = (struct linked_library){code->items[i].name, code->items[i].memo->library,
                                               strings_contain(facts->runtime, code->items[i].name)};
    /* A model's program and constants are data that only the runtime reads, so its libraries count whole. */
    if (program->kind->name_entries && !model_caller(facts->settings) &&
        find_callbacks(&scratch, cache, &linked, code->system))
        program->kind->name_entries(&scratch, &names, program->symbol);
    struct kernel_state state = state_of_settings(program->settings);
    if (state.setup) strings_push(&scratch, &names.untimed, state.setup);
    if (state.teardown) strings_push(&scratch, &names.untimed, state.teardown);
    struct kernel_identity identity = kernel_identify(&linked, &names);
    struct strings parts = STRINGS(&scratch, program->kind->name, program->symbol, identity.hash.hex,
                                   strings_join(&scratch, facts->runtime, "/"));
    add_components(&scratch, &parts, facts->artifact.libraries, false);
    add_components(&scratch, &parts, facts->files, true);
    strings_extend(&scratch, &parts, bundle_chosen_libraries(&scratch, code));
    facts->artifact.kernel_hash = hash_hex(arena, strings_concat(&scratch, parts, facts->settings));
    /* Any change of a model may have moved its kernels. */
    facts->artifact.kernel_layout =
        arena_strdup(arena, model_caller(facts->settings) ? identity.hash.hex : identity.layout.hex);
    facts->artifact.kernel_size = (json_int_t)identity.size;
}

/* A bundle links to a system library unless that lay in one of the loader's usual folders. */
static const char *find_system_library(struct arena *arena, const struct bundle *bundle, const char *name) {
    const char *path = arena_printf(arena, "%s/lib/%s", bundle->folder, name);
    for (size_t i = 0; !file_exists(path) && i < ARRAY_LEN(USUAL_FOLDERS); i++)
        path = path_join(arena, USUAL_FOLDERS[i], name);
    return file_exists(path) ? path : NULL;
}

static bool load_kept(struct arena *arena, struct cache *cache, struct loaded_code *code, const char *name,
                      const char *path) {
    struct loaded_library *library = ARENA_PUSH(arena, code->items, code->count);
    library->name = name;
    return memo_read_binary(cache, &library->memo, path, ERROR_IGNORED);
}

void bundle_complete_facts(struct arena *arena, struct cache *cache, struct bundle *bundle) {
    if (bundle->facts.artifact.kernel_hash || !bundle->program.library || !bundle->program.kind) return;
    SCRATCH_ARENA(scratch);
    struct components libraries = bundle->facts.artifact.libraries;
    struct loaded_code code = {0};
    memos_trim(cache);
    if (!load_kept(&scratch, cache, &code, "", bundle->program.library)) return;
    for (size_t i = 0; i < libraries.count; i++) {
        const char *name = libraries.items[i].name;
        bool is_system = text_equal(libraries.items[i].version, SYSTEM_LIBRARY);
        const char *path = is_system ? find_system_library(&scratch, bundle, name)
                                     : arena_printf(&scratch, "%s/lib/%s", bundle->folder, name);
        if (!path || (!is_system && !load_kept(&scratch, cache, &code, name, path))) return;
        if (is_system) strings_push(&scratch, &code.system, path);
    }
    bundle_identify_kernel(arena, cache, &bundle->facts, &bundle->program, &code);
}
