/* What is kept with a build to explain a change later: its disassembly, and the text that its generator wrote. */
#include "base/partial.h"
#include "harness/build/parts.h"

/* More code than this is a runtime or a whole application: slow to list, and no diff of it would be read. */
enum { MOST_LISTED_CODE = 1 << 20, LARGEST_TEXT = 4 << 20, MOST_TEXTS = 16, LONGEST_DIFF = 24 << 10 };

/* The memo's listing stays NULL if objdump fails. */
static bool disassemble(struct memo *memo, struct strings paths, struct error *err) {
    SCRATCH_ARENA(arena);
    struct command command = {
        strings_concat(&arena, STRINGS(&arena, "objdump", "-d", "--no-show-raw-insn", "--"), paths),
        .env = STRINGS(&arena, "LC_ALL=C"), .keep_stdout = true};
    struct command_result result;
    if (!command_run(&arena, &result, &command, err)) return err->kind == ERR_FAILED;
    memo->listing = listing_read(&memo->arena, result.output);
    return true;
}

static bool keep_listing(struct cache *cache, struct making *making, struct artifact *artifact,
                         const struct program *program, const struct contents *contents, struct error *err) {
    struct arena *arena = making->arena;
    bool by_name = program->library != NULL;
    struct strings other = {0}, paths = {0}, key = STRINGS(arena, "listing");
    strings_extend(arena, &other, contents->other_hashes);
    for (size_t i = 0; i < contents->binary_count; i++) {
        const struct elf_summary *summary = &contents->binaries[i].summary;
        bool listed = summary->code_size <= MOST_LISTED_CODE;
        if (listed) strings_push(arena, &paths, contents->binaries[i].path);
        if (listed) strings_push(arena, &key, contents->binaries[i].content);
        strings_push(arena, &other, listed ? summary->constants.hex : summary->digest.hex);
        by_name &= !listed || !summary->has_tables;
    }
    struct memo *memo = memo_get(cache, hash_hex(arena, key));
    if (paths.count && !memo->listing && !disassemble(memo, paths, err)) return false;
    if (!memo->listing) return true;
    struct disassembly listing = listing_of(arena, memo->listing, by_name ? program->symbol : NULL);
    if (!listing.instructions) return true;
    STRINGS_APPEND(arena, &other, listing.text, program->symbol);
    artifact->instructions = hash_hex(arena, strings_concat(arena, other, program->settings));
    artifact->instruction_count = (double)listing.instructions;
    artifact->vector_instructions = (double)listing.vector_instructions;
    return file_write(path_join(arena, making->step.out, "listing"), listing.text, strlen(listing.text), err);
}

static bool find_texts(struct memo *memo, const char *folder, struct error *err) {
    SCRATCH_ARENA(arena);
    struct strings files = {0};
    memo->texts = (struct strings){0};
    if (!folder_list_files(&arena, &files, folder, NULL, err)) return false;
    for (size_t i = 0; i < files.count && memo->texts.count < MOST_TEXTS; i++) {
        SCRATCH_ARENA(scratch);
        char *text = NULL;
        size_t length = 0;
        if (file_read(&scratch, &text, &length, files.items[i], LARGEST_TEXT, ERROR_IGNORED) && strlen(text) == length)
            strings_push(&memo->arena, &memo->texts, arena_strdup(&memo->arena, path_below(folder, files.items[i])));
    }
    return true;
}

/* The folder is an entry of the cache, so its path stands for its content. */
static bool keep_texts(struct cache *cache, struct making *making, const char *folder, struct error *err) {
    struct arena *arena = making->arena;
    struct memo *memo = memo_get(cache, folder);
    const char *texts = path_join(arena, making->step.out, "texts");
    if (!memo->copy && !find_texts(memo, folder, err)) return false;
    for (size_t i = 0; i < memo->texts.count; i++) {
        const char *name = memo->texts.items[i], *earlier = memo->copy ? path_join(arena, memo->copy, name) : NULL;
        if (!making_copy_again(making, path_join(arena, folder, name), earlier, path_join(arena, texts, name), err))
            return false;
    }
    memo->copy = arena_strdup(&memo->arena, texts);
    return true;
}

bool evidence_keep(struct cache *cache, struct making *making, struct artifact *artifact, const struct program *program,
                   const struct contents *contents, struct error *err) {
    return keep_listing(cache, making, artifact, program, contents, err) &&
           (!program->generated || keep_texts(cache, making, program->generated, err));
}

/* Each hunk's heading names its function. NULL if the files are equal, or if one is missing. */
static const char *diff_files(struct arena *arena, const char *base, const char *head, bool are_listings) {
    struct command command = {STRINGS(arena, "diff", "-u", "--label", "base", "--label", "head"), .keep_stdout = true};
    struct command_result result = {0};
    if (are_listings) STRINGS_APPEND(arena, &command.argv, "-F", "^[^ .]");
    STRINGS_APPEND(arena, &command.argv, "--", base, head);
    if (command_run(arena, &result, &command, ERROR_IGNORED) || result.exit_code != 1) return NULL;
    const char *end = result.output_length > LONGEST_DIFF ? memrchr(result.output, '\n', LONGEST_DIFF) : NULL;
    return end ? arena_printf(arena, "%.*s\n[...]\n", (int)(end - result.output), result.output) : result.output;
}

static const char *write_temporary(struct arena *arena, const char *folder, const char *text) {
    const struct partial_file *file = partial_create(arena, folder, 0600);
    return file && dprintf(file->fd, "%s", text) >= 0 ? file->path : NULL;
}

const char *listings_diff(struct arena *arena, const char *folder, const char *base, const char *head) {
    SCRATCH_ARENA(scratch);
    base = write_temporary(&scratch, folder, base);
    head = write_temporary(&scratch, folder, head);
    return base && head ? diff_files(arena, base, head, true) : NULL;
}

json_t *bundle_diff(struct arena *arena, const char *base_folder, const char *head_folder) {
    json_t *diffs = json_own(arena, json_object()), *files = json_own(arena, json_object());
    const char *texts = path_join(arena, head_folder, "texts");
    struct strings paths = {0};
    json_set_text(
        diffs, "disassembly",
        diff_files(arena, path_join(arena, base_folder, "listing"), path_join(arena, head_folder, "listing"), true));
    folder_list_files(arena, &paths, texts, NULL, ERROR_IGNORED);
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = path_below(texts, paths.items[i]);
        json_set_text(files, text_clean(arena, name),
                      diff_files(arena, arena_printf(arena, "%s/texts/%s", base_folder, name), paths.items[i], false));
    }
    if (json_object_size(files)) json_object_set(diffs, "files", files);
    return diffs;
}
