#include "harness/kinds/hat/hat.h"

#include "base/file.h"

enum { LARGEST_FILE = 64 << 20 };
static const char ON_GPU[] = "it runs on a GPU, and kind hat times only functions for the CPU";

/* The member at a dotted path, or NULL. */
static const struct toml_node *find(struct arena *arena, const struct toml_node *node, const char *path) {
    struct strings keys = strings_split(arena, path, ".");
    for (size_t i = 0; i < keys.count; i++) node = toml_get(node, keys.items[i]);
    return node;
}

static bool read_optional(const char **text, const struct toml_node *node, struct error *err) {
    if (node && !toml_expect(node, TOML_STRING, err)) return false;
    *text = node ? node->text : "";
    return true;
}

/* The strings of a list, or with `key` those of its tables, without the empty ones. */
static bool read_list(struct arena *arena, struct strings *texts, const struct toml_node *list, const char *key,
                      struct error *err) {
    for (size_t i = 0; i < toml_list_count(list); i++) {
        const struct toml_node *item = toml_list_item(list, i);
        const char *text = "";
        if ((key && !toml_require(&item, item, key, TOML_STRING, err)) || !read_optional(&text, item, err))
            return false;
        if (*text) strings_push(arena, texts, text);
    }
    return true;
}

/* Accera's helpers show what kind of package it is. NULL for any other function. */
static const char *told_by_helper(const char *name) {
    if (text_starts(name, "AcceraGPU")) return ON_GPU;
    if (!text_starts(name, "_debug_check_allclose")) return NULL;
    return "the package was built in Accera's debug mode, where each call also checks itself; build it for release";
}

static bool read_functions(struct arena *arena, struct hat_package *package, const struct toml_node *root,
                           struct error *err) {
    const struct toml_node *functions = toml_get(root, "functions");
    const char *unsupported = NULL;
    if (functions && !toml_expect(functions, TOML_TABLE, err)) return false;
    for (size_t i = 0; functions && i < functions->count; i++) {
        const struct toml_node *table = &functions->items[i], *launches = toml_get(table, "launches");
        if (told_by_helper(table->key)) {
            unsupported = told_by_helper(table->key);
            continue;
        }
        struct hat_function *function = ARENA_PUSH(arena, package->functions, package->function_count);
        if (!hat_read_function(arena, function, table, err)) return false;
        if (launches && launches->type == TOML_STRING && *launches->text) function->unsupported = ON_GPU;
    }
    for (size_t i = 0; unsupported && i < package->function_count; i++) package->functions[i].unsupported = unsupported;
    return package->function_count || toml_fail(err, functions ? functions : root, "the package has no function");
}

bool hat_read(struct arena *arena, struct hat_package *package, const struct toml_node *root, struct error *err) {
    *package = (struct hat_package){0};
    return read_functions(arena, package, root, err) &&
           read_optional(&package->os, find(arena, root, "target.required.os"), err) &&
           read_optional(&package->architecture, find(arena, root, "target.required.CPU.architecture"), err) &&
           read_list(arena, &package->extensions, find(arena, root, "target.required.CPU.extensions"), NULL, err) &&
           read_optional(&package->link_target, find(arena, root, "dependencies.link_target"), err) &&
           read_optional(&package->static_target, find(arena, root, "dependencies.auxiliary.static"), err) &&
           read_list(arena, &package->deployed, find(arena, root, "dependencies.deploy_files"), NULL, err) &&
           read_list(arena, &package->dependencies, find(arena, root, "dependencies.dynamic"), "target_file", err);
}

bool hat_load(struct arena *arena, struct hat_package *package, const char *file, const char *name, struct error *err) {
    const struct toml_node *root = NULL;
    char *text = NULL;
    size_t length = 0;
    if (file_read(arena, &text, &length, file, LARGEST_FILE, err) &&
        toml_parse(arena, &root, text, length, name, err) && hat_read(arena, package, root, err))
        return true;
    err->kind = ERR_FAILED;
    return false;
}
