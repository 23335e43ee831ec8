/* What is kept with a build to explain a change later: its disassembly, and the text that its generator wrote. */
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

static void add_diff(struct arena *arena, json_t *diffs, const char *key, const char *base, const char *head) {
    struct command command = {STRINGS(arena, "diff", "-u", "--label", "base", "--label", "head", "--", base, head),
                              .keep_stdout = true};
    struct command_result result = {0};
    if (command_run(arena, &result, &command, ERROR_IGNORED) || result.exit_code != 1) return;
    const char *end = result.output_length > LONGEST_DIFF ? memrchr(result.output, '\n', LONGEST_DIFF) : NULL;
    json_set_text(diffs, key,
                  end ? arena_printf(arena, "%.*s\n[...]\n", (int)(end - result.output), result.output)
                      : result.output);
}

json_t *bundle_diff(struct arena *arena, const char *base_folder, const char *head_folder) {
    json_t *diffs = json_own(arena, json_object()), *files = json_own(arena, json_object());
    const char *texts = path_join(arena, head_folder, "texts");
    struct strings paths = {0};
    add_diff(arena, diffs, "disassembly", path_join(arena, base_folder, "listing"),
             path_join(arena, head_folder, "listing"));
    folder_list_files(arena, &paths, texts, NULL, ERROR_IGNORED);
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = path_below(texts, paths.items[i]);
        add_diff(arena, files, text_clean(arena, name), arena_printf(arena, "%s/texts/%s", base_folder, name),
                 paths.items[i]);
    }
    if (json_object_size(files)) json_object_set(diffs, "files", files);
    return diffs;
}
