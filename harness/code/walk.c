#include "harness/code/walk.h"

struct walker {
    struct arena *arena;
    const struct linked_program *program;
    const struct entry_names *names;
    struct walk walk;
    size_t followed;
    bool looks_up; /* it can find any function by its name */
};

static void add_link(struct walker *walker, size_t number) {
    *ARENA_PUSH(walker->arena, walker->walk.links, walker->walk.link_count) = number;
}

static void add_node(struct walker *walker, struct code_node *node) {
    struct walk *walk = &walker->walk;
    if (!node->is_reached) {
        size_t library = 0;
        while (walker->program->libraries[library].library != node->library) library++;
        node->is_reached = true;
        node->number = walk->count;
        *ARENA_PUSH(walker->arena, walk->reached, walk->count) = (struct reached){node, .library = library};
    }
    add_link(walker, node->number);
}

/* Every library's definitions count, in every version, so it does not matter which one the loader picks.
 * Returns one of them, or NULL. */
static const struct elf_symbol *add_definitions(struct walker *walker, const char *name, unsigned results) {
    const struct elf_symbol *found = NULL;
    for (size_t i = 0; i < walker->program->count; i++) {
        struct library *library = walker->program->libraries[i].library;
        for (const struct definition *each = map_get(&library->exports, name); each; each = each->next) {
            struct code_node *whole = node_of_whole(library);
            uint64_t index = (uint64_t)(each->symbol - library->file.symbols);
            add_node(walker, whole->is_reached
                                 ? whole
                                 : node_of(library, NODE_SYMBOL, (struct address_span){index, index}, results));
            if (!found) found = each->symbol;
        }
    }
    add_link(walker, END_OF_LIST);
    return found;
}

static bool is_lookup(const struct walker *walker, const char *name) {
    static const char *const names[] = {"dlsym", "dlvsym", "dlopen", "dlmopen", "dlinfo", "dl_iterate_phdr"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (text_equal(name, names[i])) return true;
    return strings_contain(walker->names->lookups, name);
}

/* Code need not go through the loader to reach a variable of its own library. */
static bool holds_lookup(const struct walker *walker, const struct code_node *node) {
    for (size_t i = 0; node->is_variable && i < walker->names->lookups.count; i++) {
        const struct definition *slot = map_get(&node->library->exports, walker->names->lookups.items[i]);
        if (slot && slot->symbol->value >= node->span.start && slot->symbol->value < node->span.end) return true;
    }
    return false;
}

static void follow_edges(struct walker *walker) {
    struct walk *walk = &walker->walk;
    for (; walker->followed < walk->count; walker->followed++) {
        struct code_node *node = walk->reached[walker->followed].node;
        size_t first = walk->link_count, library = walk->reached[walker->followed].library;
        /* A runtime looks up the kernel's functions only when the kernel asks it to. */
        bool may_look_up = walk->is_linked[library] && !walker->program->libraries[library].is_runtime;
        node_read(node);
        walker->looks_up |= holds_lookup(walker, node);
        for (size_t i = 0; i < node->edge_count; i++) {
            const char *name = node->edges[i].name;
            name ? (void)add_definitions(walker, name, ANY_RESULT) : add_node(walker, node->edges[i].to);
            walker->looks_up |= name && may_look_up && is_lookup(walker, name);
        }
        walk->reached[walker->followed].first_link = first;
        walk->reached[walker->followed].link_count = walk->link_count - first;
    }
}

/* The worker takes no entry's result for an address. An entry that is data names the real one. */
static bool add_entry(struct walker *walker, const char *name) {
    const struct elf_symbol *symbol = add_definitions(walker, name, 0);
    walker->looks_up |= symbol && symbol->type == STT_OBJECT;
    return symbol;
}

static void add_entries(struct walker *walker) {
    const struct entry_names *names = walker->names;
    bool found = names->preferred && add_entry(walker, names->preferred);
    for (size_t i = 0, count = found ? 0 : names->entries.count; i < count; i++)
        found |= add_entry(walker, names->entries.items[i]);
    walker->looks_up |= !found;
    for (size_t i = 0; i < walker->program->callbacks.count; i++)
        add_definitions(walker, walker->program->callbacks.items[i], ANY_RESULT);
    walker->walk.entry_count = walker->walk.link_count;
    /* A set-up's result is an address, through which the kernel may reach anything. */
    for (size_t i = 0; i < names->untimed.count; i++) add_definitions(walker, names->untimed.items[i], ANY_RESULT);
}

/* The loader runs the resolver of every ifunc. One that only picks a function matters to those that call that one. */
static void add_resolver(struct walker *walker, struct code_node *resolver) {
    node_read(resolver);
    if (resolver->stores) add_node(walker, resolver);
    for (size_t i = 0; i < resolver->edge_count; i++) {
        struct code_node *to = resolver->edges[i].to;
        if (to && !to->is_reached && (resolver->edges[i].is_call || to->kind == NODE_WHOLE)) add_node(walker, to);
    }
}

static bool add_constructors(struct walker *walker, struct library *library, const struct elf_section *array) {
    for (uint64_t at = array->address; at < array->address + array->size; at += sizeof at) {
        const struct elf_relocation *slot = elf_relocation_at(&library->file, at);
        if (slot && slot->type == R_X86_64_RELATIVE)
            add_node(walker, node_of_function(library, (uint64_t)slot->addend, 0));
        else if (!slot || !slot->symbol || !add_definitions(walker, slot->symbol->name, 0))
            return false;
    }
    return true;
}

/* Destructors are left out: they run after all timing. */
static bool add_set_up(struct walker *walker, struct library *library) {
    const struct elf_file *file = &library->file;
    if (library->is_opaque) return false;
    if (library->initialiser) add_node(walker, node_of_function(library, library->initialiser, 0));
    for (const struct elf_section *section = file->sections; section < file->sections + file->section_count; section++)
        if (section_holds_constructors(section) && !add_constructors(walker, library, section)) return false;
    for (size_t i = 0; i < file->relocation_count; i++) {
        const struct elf_relocation *slot = &file->relocations[i];
        if (slot->type == R_X86_64_IRELATIVE)
            add_resolver(walker, node_of_function(library, (uint64_t)slot->addend, 0));
    }
    for (const struct elf_symbol *symbol = file->symbols; symbol < file->symbols + file->dynamic_count; symbol++)
        if (symbol->type == STT_GNU_IFUNC && symbol->is_exported)
            add_resolver(walker, node_of_function(library, symbol->value, 0));
    return true;
}

static void mark_linked(struct walker *walker, size_t index) {
    const struct linked_program *program = walker->program;
    walker->walk.is_linked[index] = true;
    for (size_t i = 0; i < program->count; i++)
        if (!walker->walk.is_linked[i] &&
            strings_contain(program->libraries[index].library->needed, program->libraries[i].name))
            mark_linked(walker, i);
}

static void forget_numbers(void *object) {
    const struct walk *walk = object;
    for (size_t i = 0; i < walk->count; i++) walk->reached[i].node->is_reached = false;
}

struct walk walk_kernel(struct arena *arena, const struct linked_program *program, const struct entry_names *names) {
    struct walker walker = {arena, program, names, .walk.is_linked = arena_alloc(arena, program->count, sizeof(bool))};
    mark_linked(&walker, 0);
    add_entries(&walker);
    for (size_t i = 0; i < program->count; i++) {
        const struct linked_library *each = &program->libraries[i];
        /* Whoever loaded a library that the kernel does not link may call anything in it. */
        if (!walker.walk.is_linked[i] || each->is_runtime || !add_set_up(&walker, each->library))
            add_node(&walker, node_of_whole(each->library));
        add_link(&walker, END_OF_LIST);
    }
    follow_edges(&walker);
    for (size_t i = 0; walker.looks_up && i < program->count; i++)
        add_node(&walker, node_of_whole(program->libraries[i].library));
    follow_edges(&walker);
    arena_own(arena, memcpy(arena_alloc(arena, 1, sizeof walker.walk), &walker.walk, sizeof walker.walk),
              forget_numbers);
    return walker.walk;
}
