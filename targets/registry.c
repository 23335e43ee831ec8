#include "targets/registry.h"

#include "base/file.h"
#include "base/suggest.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { LARGEST_FILE = 1 << 20, LONGEST_NAME = 64 };
static const char SUFFIX[] = ".toml", EVERY[] = "all";

static const char *registry_folder(struct arena *arena) {
    const char *named = getenv("BENCH_MACHINES");
    return named && *named ? named
                           : path_join(arena, path_of_user(arena, "XDG_CONFIG_HOME", ".config"), "plumbline/machines");
}

static bool is_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && (c == name || !strchr("._-", *c))) return false;
    return *name && strlen(name) <= LONGEST_NAME && strcasecmp(name, EVERY) != 0;
}

bool registry_path(struct arena *arena, const char **path, const char *name, struct error *err) {
    *path = arena_printf(arena, "%s/%s%s", registry_folder(arena), name, SUFFIX);
    if (is_name(name)) return true;
    error_set(err, ERR_INPUT, "\"%s\" cannot be a machine's name", name);
    return fail_hint(err,
                     "use up to %d letters, digits, '.', '_' and '-', start with a letter or digit, and avoid \"all\"",
                     LONGEST_NAME);
}

static bool load(struct arena *arena, struct lab_machine *machine, const char *name, struct error *err) {
    const char *path = NULL;
    char *text = NULL;
    size_t length = 0;
    if (!registry_path(arena, &path, name, err)) return fail_context(err, "%s", path);
    return file_read(arena, &text, &length, path, LARGEST_FILE, err) &&
           machine_parse(arena, machine, name, text, length, path, err);
}

static bool load_each(struct arena *arena, struct lab_machines *machines, struct strings names, struct error *err) {
    *machines = (struct lab_machines){0};
    strings_sort(names);
    for (size_t i = 0; i < names.count; i++)
        if ((!i || !text_equal(names.items[i], names.items[i - 1])) &&
            !load(arena, ARENA_PUSH(arena, machines->items, machines->count), names.items[i], err))
            return false;
    return true;
}

bool registry_load_all(struct arena *arena, struct lab_machines *machines, struct error *err) {
    struct strings names = {0};
    return folder_list_stems(arena, &names, registry_folder(arena), SUFFIX, err) &&
           load_each(arena, machines, names, err);
}

static bool add_tagged(struct arena *arena, struct strings *chosen, const char *word, struct error *err) {
    struct lab_machines all;
    struct strings known = STRINGS(arena, EVERY);
    size_t before = chosen->count;
    if (!registry_load_all(arena, &all, err)) return false;
    for (size_t i = 0; i < all.count; i++) {
        struct strings own = strings_concat(arena, STRINGS(arena, EVERY, all.items[i].name), all.items[i].tags);
        if (strings_contain_any_case(own, word)) strings_push(arena, chosen, all.items[i].name);
        for (size_t j = 0; j < own.count; j++) strings_push_once(arena, &known, own.items[j]);
    }
    if (chosen->count > before) return true;
    if (all.count) {
        error_set(err, ERR_INPUT, "no machine has the name or tag \"%s\"", word);
        return suggest_hint(err, word, known);
    }
    error_set(err, ERR_INPUT, "no machine is registered in %s", registry_folder(arena));
    return fail_hint(err, "bench-run machine add NAME registers one that ssh can reach");
}

bool registry_choose(struct arena *arena, struct lab_machines *machines, struct strings words, struct error *err) {
    struct strings names = {0}, chosen = {0};
    const char *joined = strings_join(arena, words, ",");
    words = strings_split(arena, joined, ", ");
    if (!words.count) return fail(err, ERR_INPUT, "\"%s\" names no machine", joined);
    if (!folder_list_stems(arena, &names, registry_folder(arena), SUFFIX, err)) return false;
    /* A name needs only its own file, so a mistake in another's is not in the way. */
    for (size_t i = 0; i < words.count; i++)
        if (strings_contain(names, words.items[i]))
            strings_push(arena, &chosen, words.items[i]);
        else if (!add_tagged(arena, &chosen, words.items[i], err))
            return false;
    return load_each(arena, machines, chosen, err);
}

bool registry_save(const struct lab_machine *machine, const char *text, const json_t *hardware, struct error *err) {
    SCRATCH_ARENA(arena);
    struct lab_machine reread;
    char *kept = NULL;
    if (!text && !file_read(&arena, &kept, NULL, machine->file, LARGEST_FILE, err)) return false;
    text = machine_with_hardware(&arena, text ? text : kept, hardware);
    /* The file may be a link into a shared folder. */
    const char *target = path_resolve(&arena, machine->file);
    return machine_parse(&arena, &reread, machine->name, text, strlen(text), machine->file, err) &&
           folder_make(path_parent(&arena, machine->file), err) &&
           file_write(target ? target : machine->file, text, strlen(text), err);
}
