#include "targets/machine.h"

#include "base/clock.h"
#include "base/toml.h"
#include "targets/hardware.h"
#include "targets/launcher.h"

#include <ctype.h>
#include <math.h>

enum { DEFAULT_JOBS = 4, LARGEST_COUNT = 1024 };
static const double DEFAULT_PATIENCE = 60, LEAST_DURATION = 1;

enum key_type { TEXT, TEXTS, NAMES, CPUS, DURATION, COUNT };

#define AT(member) offsetof(struct lab_machine, member)
static const struct key {
    const char *name;
    enum key_type type;
    size_t offset;
    const char *launchers; /* that take it; NULL for all */
} keys[] = {
    {"tags", NAMES, AT(tags), NULL},
    {"devices", NAMES, AT(devices), NULL},
    {"cpus", CPUS, AT(cpus), NULL},
    {"setup", TEXTS, AT(setup), NULL},
    {"program", TEXT, AT(program), NULL},
    {"folder", TEXT, AT(folder), NULL},
    {"patience", DURATION, AT(patience), NULL},
    {"host", TEXT, AT(host), "ssh slurm"},
    {"ssh_options", TEXTS, AT(ssh_options), "ssh slurm"},
    {"partition", TEXT, AT(partition), "slurm"},
    {"account", TEXT, AT(account), "slurm"},
    {"constraint", TEXT, AT(constraint), "slurm"},
    {"slurm_options", TEXTS, AT(slurm_options), "slurm"},
    {"time_limit", DURATION, AT(time_limit), "slurm"},
    {"jobs", COUNT, AT(jobs), "slurm"},
    {"build_cpus", COUNT, AT(build_cpus), "slurm"},
};

static bool read_text(struct arena *arena, const char **text, const struct toml_node *node, struct error *err) {
    if (!toml_expect(node, TOML_STRING, err)) return false;
    *text = text_trim(arena_strdup(arena, node->text));
    return **text || toml_fail(err, node, "%s is empty", node->key);
}

static bool read_list(struct arena *arena, struct strings *list, const struct toml_node *node, bool of_names,
                      struct error *err) {
    for (size_t i = 0; i < toml_list_count(node); i++) {
        const char *text = "";
        if (!read_text(arena, &text, toml_list_item(node, i), err)) return false;
        if (of_names && text[strcspn(text, ", \t\n")])
            return toml_fail(err, node, "%s: \"%s\" is more than one word", node->key, text);
        strings_push(arena, list, text);
    }
    return true;
}

static bool read_cpus(struct arena *arena, const char **cpus, const struct toml_node *node, struct error *err) {
    struct strings parts = {0};
    hwloc_bitmap_t set = bitmap_new(arena);
    for (size_t i = 0; i < toml_list_count(node); i++) {
        const struct toml_node *item = toml_list_item(node, i);
        if (item->type != TOML_NUMBER && !toml_expect(item, TOML_STRING, err)) return false;
        strings_push(arena, &parts, item->type == TOML_NUMBER ? arena_printf(arena, "%Lg", item->number) : item->text);
    }
    if (!cpus_parse(set, strings_join(arena, parts, ","), err)) return toml_fail_here(err, node);
    *cpus = bitmap_text(arena, set);
    return true;
}

static bool read_duration(double *seconds, const struct toml_node *node, struct error *err) {
    if (!toml_expect(node, TOML_STRING, err)) return fail_hint(err, "write a number and a unit, such as \"90m\"");
    if (!clock_parse_duration(seconds, node->text, err)) return toml_fail_here(err, node);
    return *seconds >= LEAST_DURATION || toml_fail(err, node, "%s must be at least a second", node->key);
}

static bool read_count(unsigned *count, const struct toml_node *node, struct error *err) {
    if (node->type != TOML_NUMBER || !(node->number >= 1 && node->number <= LARGEST_COUNT) ||
        node->number != floorl(node->number))
        return toml_fail(err, node, "%s must be a whole number from 1 to %d", node->key, LARGEST_COUNT);
    *count = (unsigned)node->number;
    return true;
}

static bool read_key(struct arena *arena, struct lab_machine *machine, const struct key *key,
                     const struct toml_node *node, struct error *err) {
    void *slot = (char *)machine + key->offset;
    if (key->launchers && !strstr(key->launchers, machine->launcher->name))
        return toml_fail(err, node, "%s does not apply where the launcher is %s", key->name, machine->launcher->name);
    switch (key->type) {
    case TEXT: return read_text(arena, slot, node, err);
    case TEXTS:
    case NAMES: return read_list(arena, slot, node, key->type == NAMES, err);
    case CPUS: return read_cpus(arena, slot, node, err);
    case DURATION: return read_duration(slot, node, err);
    case COUNT: return read_count(slot, node, err);
    }
    return false;
}

static bool read_launcher(struct arena *arena, struct lab_machine *machine, const struct toml_node *top,
                          struct error *err) {
    const struct toml_node *node = toml_get(top, "launcher");
    struct strings names = {0};
    size_t chosen = 0;
    for (size_t i = 0; all_launchers[i]; i++) strings_push(arena, &names, all_launchers[i]->name);
    if (!node) return toml_fail(err, top, "launcher is missing: one of %s", strings_join(arena, names, ", "));
    if (!toml_expect(node, TOML_STRING, err) || !toml_choose(&chosen, node, node->text, names, err)) return false;
    machine->launcher = all_launchers[chosen];
    machine->jobs = machine->launcher->has_nodes ? DEFAULT_JOBS : 1;
    return true;
}

static bool read_hardware(struct arena *arena, struct lab_machine *machine, const struct toml_node *table,
                          struct strings top_keys, struct error *err) {
    if (!table) return true;
    for (size_t i = 0; table->type == TOML_TABLE && i < table->count; i++)
        if (strings_contain(top_keys, table->items[i].key))
            return toml_fail(err, &table->items[i], "%s belongs above [hardware]", table->items[i].key);
    if (!toml_check_keys(table, hardware_keys(arena), err)) return false;
    machine->hardware = json_own(arena, json_object());
    for (const struct toml_node *item = table->items; item && item < table->items + table->count; item++) {
        if (!toml_expect(item, TOML_STRING, err)) return false;
        json_set_text(machine->hardware, item->key, item->text);
    }
    return true;
}

bool machine_parse(struct arena *arena, struct lab_machine *machine, const char *name, const char *text, size_t length,
                   const char *file, struct error *err) {
    const struct toml_node *top = NULL;
    struct strings known = STRINGS(arena, "launcher", "hardware");
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) strings_push(arena, &known, keys[i].name);
    *machine = (struct lab_machine){
        .name = name, .file = file, .digest = hash_bytes(text, length), .patience = DEFAULT_PATIENCE};
    if (!toml_parse(arena, &top, text, length, file, err) || !toml_check_keys(top, known, err) ||
        !read_launcher(arena, machine, top, err))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (toml_get(top, keys[i].name) && !read_key(arena, machine, &keys[i], toml_get(top, keys[i].name), err))
            return false;
    if (machine->launcher->has_nodes && !machine->partition) return toml_fail(err, top, "partition is missing");
    return read_hardware(arena, machine, toml_get(top, "hardware"), known, err);
}

/* JSON's strings, numbers and lists are TOML's too. */
const char *machine_format(struct arena *arena, const json_t *object) {
    struct text text = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value) text_printf(&text, "%s = %s\n", key, json_literal(arena, value));
    return text_finish(&text, arena);
}

/* The table is the last thing in a file that can be read, since it is the only one. */
const char *machine_with_hardware(struct arena *arena, const char *text, const json_t *hardware) {
    const struct toml_node *top = NULL, *table = NULL;
    const char *end = text + strlen(text);
    if (toml_parse(arena, &top, text, strlen(text), "", ERROR_IGNORED) && (table = toml_get(top, "hardware"))) {
        const char *line = text;
        for (unsigned number = 1; number < table->line && strchr(line, '\n'); number++) line = strchr(line, '\n') + 1;
        /* Written any other way, it may have keys after it; the result is then refused, and nothing is lost. */
        if (line[strspn(line, " \t")] == '[') end = line;
    }
    while (end > text && isspace((unsigned char)end[-1])) end--;
    return arena_printf(arena, "%.*s\n\n[hardware] # written by bench-run machine\n%s", (int)(end - text), text,
                        machine_format(arena, hardware));
}
