/* The files that a launched program needs. They are kept with the build, so that it still runs as it did once its
 * checkout has moved on. The copy has up to three folders, out/, repo/ and suite/, each laid out as its original. */
#include "harness/code/elf.h"
#include "harness/kinds/command/launch.h"

#include <ctype.h>

static const uint64_t MOST_BYTES = 4ULL << 30;

struct root {
    const char *path, *name;
};

struct gathering {
    const struct builder *builder;
    struct making *making;
    struct program *program;
    struct command command;
    struct root roots[3]; /* one that lies in another comes first */
    size_t root_count;
    struct strings *loaded;
    uint64_t bytes;
};

static void find_roots(struct gathering *plan) {
    const struct places *places = &plan->builder->places;
    const char *suite = plan->builder->suite->folder;
    bool apart = !path_below(places->repo, suite), holds_repo = apart && path_below(suite, places->repo);
    if (!text_equal(places->out, suite)) plan->roots[plan->root_count++] = (struct root){places->out, "out"};
    if (apart && !holds_repo) plan->roots[plan->root_count++] = (struct root){suite, "suite"};
    plan->roots[plan->root_count++] = (struct root){places->repo, "repo"};
    if (holds_repo) plan->roots[plan->root_count++] = (struct root){suite, "suite"};
}

/* Where a path lies in the copy, or NULL for one that is the machine's. */
static const char *name_in_copy(const struct gathering *plan, const char *path) {
    for (const struct root *root = plan->roots; path && root < plan->roots + plan->root_count; root++) {
        const char *below = path_below(root->path, path);
        if (below) return path_join(plan->making->arena, root->name, below);
    }
    return NULL;
}

static const char *point_at_copy(const struct gathering *plan, const char *word) {
    struct text out = {0};
    while (*word) {
        const struct root *root = plan->roots;
        for (; root < plan->roots + plan->root_count; root++) {
            const char *after = text_starts(word, root->path) ? word + strlen(root->path) : "-";
            if (!isalnum((unsigned char)*after) && !(*after && strchr("._-", *after))) break;
        }
        bool found = root < plan->roots + plan->root_count;
        if (found) text_printf(&out, MARK_OUT "/%s", root->name);
        if (!found) text_append(&out, word, 1);
        word += found ? strlen(root->path) : 1;
    }
    return text_finish(&out, plan->making->arena);
}

/* ldd fails for an object file or a static program, which load none. */
static void add_libraries(struct gathering *plan, const char *path) {
    struct arena *arena = plan->making->arena;
    struct command command = plan->command;
    struct command_result result;
    command.argv = STRINGS(arena, "ldd", path);
    command.keep_stdout = true;
    if (!command_run(arena, &result, &command, ERROR_IGNORED)) return;
    struct strings lines = strings_split(arena, result.output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *arrow = strstr(lines.items[i], " => "), *end = arrow ? strstr(arrow, " (0x") : NULL;
        if (!end || end <= arrow + 4) continue;
        /* Two programs may spell one library's folder differently, as in bin/../lib. */
        const char *found = arena_strndup(arena, arrow + 4, (size_t)(end - arrow - 4));
        const char *folder = path_resolve(arena, path_parent(arena, path_join(arena, command.folder, found)));
        strings_push_once(arena, plan->loaded, folder ? path_join(arena, folder, path_name(found)) : found);
    }
}

static bool keep_file(struct gathering *plan, const char *path, struct error *err) {
    struct arena *arena = plan->making->arena;
    const char *folder = path_resolve(arena, path_parent(arena, path));
    const char *name = folder ? name_in_copy(plan, path_join(arena, folder, path_name(path))) : NULL;
    struct stat info;
    if (!name || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return true;
    plan->bytes += (uint64_t)info.st_size;
    if (plan->bytes > MOST_BYTES) {
        error_set(err, ERR_FAILED, "the files that command and depends name take more than 4 GiB, with %s", path);
        return fail_hint(err, "name fewer, or keep large data outside the repository and the suite");
    }
    *ARENA_PUSH(arena, plan->program->files, plan->program->file_count) = (struct kept_file){name, path};
    if (!text_ends(path, ".o") && elf_is_file(path)) add_libraries(plan, path);
    return true;
}

/* The folders count as read, so that a new file in one is noticed. */
static bool keep_all(struct gathering *plan, const char *pattern, struct error *err) {
    struct arena *arena = plan->making->arena;
    struct strings files = {0};
    const char *named = builder_path(plan->builder, pattern);
    if (!builder_list_files(plan->builder, &files, pattern, err)) return false;
    size_t fixed = strcspn(named, "*?[");
    /* The length of the outermost folder in which a new file can count. */
    while (named[fixed] && fixed && named[fixed] != '/') fixed--;
    if (file_is_folder(named)) strings_push(arena, &plan->making->inputs, named);
    for (size_t i = 0; i < files.count; i++) {
        for (const char *folder = path_parent(arena, files.items[i]); strlen(folder) >= fixed && folder[1];
             folder = path_parent(arena, folder))
            strings_push(arena, &plan->making->inputs, folder);
        if (!keep_file(plan, files.items[i], err)) return false;
    }
    return true;
}

/* A word may hold paths among other text, as in --input=data.bin or a line for sh -c. */
static bool keep_mentioned(struct gathering *plan, const char *word, struct error *err) {
    struct arena *arena = plan->making->arena;
    struct strings pieces = strings_split(arena, word, " \t\n=:;,<>|&()'\"");
    if (!strings_contain(pieces, word)) strings_push(arena, &pieces, word);
    for (size_t i = 0; i < pieces.count; i++) {
        const char *path = path_join(arena, plan->command.folder, pieces.items[i]);
        /* One that is missing may come with the next commit. */
        if (!file_exists(path) && name_in_copy(plan, path)) strings_push(arena, &plan->making->inputs, path);
        if (!name_in_copy(plan, path_resolve(arena, path))) continue;
        bool whole = text_equal(pieces.items[i], word) || (*word == '-' && i == 1);
        if (!(whole && file_is_folder(path) ? keep_all(plan, path, err) : keep_file(plan, path, err))) return false;
    }
    return true;
}

static void add_setting(struct gathering *plan, const char *key, const char *value) {
    STRINGS_APPEND(plan->making->arena, &plan->program->settings, key, value);
}

static bool add_word(struct gathering *plan, const char *word, struct error *err) {
    struct arena *arena = plan->making->arena;
    const char *path = path_join(arena, plan->command.folder, word), *real = *word ? path_resolve(arena, path) : NULL;
    /* It stays where it is, as does the interpreter of a virtual environment, which is a link that leads out. */
    bool foreign = real && !name_in_copy(plan, real);
    add_setting(plan, "word", foreign ? path : point_at_copy(plan, word));
    return foreign || !*word || keep_mentioned(plan, word, err);
}

/* One of the machine's is not kept, but its content tells whether the code is the same. */
static bool add_program(struct gathering *plan, struct error *err) {
    struct arena *arena = plan->making->arena;
    const char *path = command_find(arena, &plan->command);
    struct digest digest;
    if (!path) return fail(err, ERR_FAILED, "there is no program %s that can be run", plan->command.argv.items[0]);
    path = path_join(arena, plan->command.folder, path);
    if (!name_in_copy(plan, path_resolve(arena, path)) && hash_file(&digest, path, err)) {
        strings_push(arena, &plan->making->inputs, path);
        add_setting(plan, "program_hash", arena_strdup(arena, digest.hex));
    }
    return add_word(plan, path, err);
}

bool launch_gather(const struct builder *builder, struct making *making, struct program *program,
                   struct strings *loaded, struct error *err) {
    struct arena *arena = making->arena;
    struct strings given = program->settings, depends = builder->function->depends;
    struct gathering plan = {builder, making, program, .loaded = loaded,
                             .command = builder_command(builder, launch_words(arena, given))};
    find_roots(&plan);
    program->settings = (struct strings){0};
    if (!add_program(&plan, err)) return false;
    for (size_t i = 1; i < plan.command.argv.count; i++)
        if (!add_word(&plan, plan.command.argv.items[i], err)) return false;
    for (size_t i = 0; i < given.count; i += 2)
        if (!text_equal(given.items[i], "word")) add_setting(&plan, given.items[i], given.items[i + 1]);
    for (size_t i = 0; i < plan.command.env.count; i++)
        add_setting(&plan, "env", point_at_copy(&plan, plan.command.env.items[i]));
    add_setting(&plan, "start", point_at_copy(&plan, plan.command.folder));
    for (size_t i = 0; i < depends.count; i++)
        if (!keep_all(&plan, depends.items[i], err)) return false;
    return true;
}
