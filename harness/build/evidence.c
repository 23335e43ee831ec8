/* What is kept with a build to explain a change later: its disassembly, and the text that its generator wrote. */
#include "base/partial.h"
#include "harness/build/parts.h"
#include "harness/code/listing.h"

/* More code than this is a runtime or a whole application: slow to list, and no diff of it would be read. */
enum { MOST_LISTED_CODE = 1 << 20, LARGEST_TEXT = 4 << 20, MOST_TEXTS = 16, LONGEST_DIFF = 24 << 10 };

static bool keep_listing(struct making *making, struct artifact *artifact, const struct program *program,
                         const struct contents *contents, struct error *err) {
    struct arena *arena = making->arena;
    struct command command = {STRINGS(arena, "objdump", "-d", "--no-show-raw-insn", "--"),
                              .env = STRINGS(arena, "LC_ALL=C"), .keep_stdout = true};
    struct command_result result;
    size_t options = command.argv.count;
    bool by_name = program->library != NULL;
    struct strings other = {0};
    strings_extend(arena, &other, contents->other_hashes);
    for (size_t i = 0; i < contents->binary_count; i++) {
        const struct elf_summary *summary = &contents->binaries[i].summary;
        bool listed = summary->code_size <= MOST_LISTED_CODE;
        if (listed) strings_push(arena, &command.argv, contents->binaries[i].path);
        strings_push(arena, &other, listed ? summary->constants.hex : summary->digest.hex);
        by_name &= !listed || !summary->has_tables;
    }
    if (command.argv.count == options) return true;
    if (!command_run(arena, &result, &command, err)) return err->kind == ERR_FAILED;
    struct disassembly listing = listing_make(arena, result.output, by_name ? program->symbol : NULL);
    if (!listing.instructions) return true;
    STRINGS_APPEND(arena, &other, listing.text, program->symbol);
    artifact->instructions = hash_hex(arena, strings_concat(arena, other, program->settings));
    artifact->instruction_count = (double)listing.instructions;
    artifact->vector_instructions = (double)listing.vector_instructions;
    return file_write(path_join(arena, making->step.out, "listing"), listing.text, strlen(listing.text), err);
}

static bool keep_texts(struct making *making, const char *folder, struct error *err) {
    struct arena *arena = making->arena;
    struct strings files = {0};
    if (!folder_list_files(arena, &files, folder, NULL, err)) return false;
    for (size_t i = 0, kept = 0; i < files.count && kept < MOST_TEXTS; i++) {
        const char *copy = arena_printf(arena, "%s/texts/%s", making->step.out, path_below(folder, files.items[i]));
        char *text = NULL;
        size_t length = 0;
        if (!file_read(arena, &text, &length, files.items[i], LARGEST_TEXT, ERROR_IGNORED) || strlen(text) != length)
            continue;
        if (!folder_make(path_parent(arena, copy), err) || !file_write(copy, text, length, err)) return false;
        kept++;
    }
    return true;
}

bool evidence_keep(struct making *making, struct artifact *artifact, const struct program *program,
                   const struct contents *contents, struct error *err) {
    return keep_listing(making, artifact, program, contents, err) &&
           (!program->generated || keep_texts(making, program->generated, err));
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
