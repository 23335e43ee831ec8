/* Code without its addresses. */
#include "harness/code/node.h"
#include "harness/code/stubs.h"

enum { DISTANCE_SIZE = 4, TLS_ARGUMENT_SIZE = 16, LONGEST_INSTRUCTION = 15 };

static void add_data(struct node_reader *reader, uint64_t start, uint64_t end) {
    reader_add_edge(
        reader, (struct edge){.to = node_of(reader->node->library, NODE_DATA, (struct address_span){start, end}, 0)});
}

/* A direct jump has a short and a long form, which depend on the distance, so only its name counts. */
static void add_instruction(struct node_reader *reader, const struct code_step *step) {
    uint8_t bytes[1 + LONGEST_INSTRUCTION] = {step->length};
    size_t available = 0;
    if (step->is_direct) {
        reader_add_text(reader, step->mnemonic);
        return;
    }
    memcpy(bytes + 1, elf_file_bytes(&reader->node->library->file, step->address, &available), step->length);
    if (step->distance_at) memset(bytes + 1 + step->distance_at, 0, DISTANCE_SIZE);
    text_append(&reader->content, bytes, 1U + step->length);
}

/* A stub's place changes with the imports of every other function, and is not the kernel's own. */
static void add_place(struct node_reader *reader, const struct code_step *step) {
    struct code_node *node = reader->node;
    const struct code_function *function = image_function_at(node->library->image, step->address);
    if ((!function || function->is_stub) && section_holds_stubs(elf_section_at(&node->library->file, step->address)))
        return;
    text_append(&reader->layout, (uint8_t[]){step->address % CACHE_LINE, step->length}, 2);
    struct address_span span = function ? (struct address_span){function->start, function->end}
                                        : (struct address_span){step->address, step->address + step->length};
    size_t count = node->functions.count;
    for (size_t i = count; i > 0 && i + 4 > count; i--)
        if (node->functions.items[i - 1].start == span.start) return;
    *ARENA_PUSH(node->library->arena, node->functions.items, node->functions.count) = span;
}

static bool add_handler(struct node_reader *reader, const struct code_step *call) {
    struct handler handler;
    bool ok = library_find_handler(reader->arena, &handler, reader->node->library, call);
    reader_add_text(reader, text_finish(&handler.choices, reader->arena));
    for (size_t i = 0; i < handler.slots.count; i++)
        add_data(reader, handler.slots.items[i].start, handler.slots.items[i].end);
    return ok;
}

static bool add_step(struct node_reader *reader, const struct flow_step *place, unsigned results) {
    const struct code_step *step = &place->step;
    add_instruction(reader, step);
    add_place(reader, step);
    text_append(&reader->content, (uint32_t[]){place->next, place->branch, place->pointer}, 3 * sizeof(uint32_t));
    reader->node->stores |= step->stores;
    if (step->is_direct && step->action == ACTION_CALL)
        reader_add_edge(reader,
                        (struct edge){node_of_function(reader->node->library, step->target, results), .is_call = true});
    if (step->distance_at && step->action != ACTION_ADDRESS && step->action != ACTION_NOTHING) {
        if (!step->memory.size || step->memory.is_unbounded) return false;
        add_data(reader, step->target, step->target + step->memory.size);
    }
    return step->action != ACTION_CALL || add_handler(reader, step);
}

static struct address_span span_of_cases(const struct flow_pointer *table) {
    return (struct address_span){table->address, table->address + DISTANCE_SIZE * table->case_count};
}

static bool is_jump_table(const struct flow_pointer *pointer, const struct usage *usage) {
    struct address_span cases = span_of_cases(pointer);
    return pointer->case_count && usage->is_jumped_to && usage->is_relative &&
           usage->near_low >= (int64_t)cases.start && usage->near_high <= (int64_t)cases.end;
}

static bool add_pointer(struct node_reader *reader, const struct flow_pointer *pointer, struct usage usage) {
    struct library *library = reader->node->library;
    const struct elf_relocation *slot = elf_relocation_at(&library->file, pointer->address);
    reader_add_number(reader, pointer->case_count);
    if (pointer->case_count)
        text_append(&reader->content, pointer->cases, pointer->case_count * sizeof *pointer->cases);
    if (slot && (slot->type == R_X86_64_DTPMOD64 || slot->type == R_X86_64_TLSDESC)) {
        add_data(reader, pointer->address, pointer->address + TLS_ARGUMENT_SIZE);
        return true;
    }
    if (is_jump_table(pointer, &usage)) return !usage.escapes || reader_add_pointer(reader, pointer->address, &usage);
    if (usage.low > usage.high) return true;
    bool is_data = !library_holds_code(library, pointer->address);
    uint64_t first = library_follow_distance(library, (uint64_t)usage.near_low, pointer->address);
    if ((usage.is_jumped_to && is_data) ||
        (usage.is_relative && !pointer->case_count && library_holds_code(library, first)))
        return false;
    return reader_add_pointer(reader, pointer->address, &usage);
}

/* GCC's start-up code, which every library has, passes on the end of .data as that of a table that is empty. */
static bool registers_clones(const struct library *library, const struct flow *flow) {
    for (const struct flow_step *place = flow->steps; place < flow->steps + flow->count; place++) {
        const char *name = place->step.distance_at ? image_slot_symbol(library->image, place->step.target) : NULL;
        if (name && text_equal(name, "_ITM_registerTMCloneTable")) return true;
    }
    return false;
}

bool read_code_node(struct node_reader *reader) {
    struct code_node *node = reader->node;
    struct flow flow;
    if (!flow_follow(reader->arena, &flow, node->library, node->span)) return false;
    struct usages usages = usages_find(reader->arena, node->library, &flow, (unsigned)node->detail);
    for (size_t i = 0; i < flow.count; i++) {
        if (!add_step(reader, &flow.steps[i], usages.results)) return false;
        if (usages.distances[i]) reader_add_number(reader, (uint64_t)usages.distances[i]);
    }
    if (flow.pointer_count == 1 && registers_clones(node->library, &flow)) return true;
    for (size_t i = 0; i < flow.pointer_count; i++)
        if (!add_pointer(reader, &flow.pointers[i], usages.items[i])) return false;
    return true;
}

static void add_jump_tables(struct library *library, uint64_t function) {
    SCRATCH_ARENA(arena);
    struct flow flow;
    if (!flow_follow(&arena, &flow, library, (struct address_span){function, function})) return;
    struct usages usages = usages_find(&arena, library, &flow, 0);
    for (size_t i = 0; i < flow.pointer_count; i++)
        if (is_jump_table(&flow.pointers[i], &usages.items[i]))
            *ARENA_PUSH(library->arena, library->jump_tables.items, library->jump_tables.count) =
                span_of_cases(&flow.pointers[i]);
}

struct spans find_jump_tables(struct library *library) {
    if (library->has_jump_tables) return library->jump_tables;
    SCRATCH_ARENA(arena);
    struct map seen = {0};
    size_t count = 0;
    const struct reference *references = library_references(library, (struct address_span){0, UINT64_MAX}, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t table = references[i].target, first = library_follow_distance(library, table, table);
        if (first != table && library_starts_instruction(library, first) &&
            map_add(&arena, &seen, arena_printf(&arena, "%jx", (uintmax_t)references[i].from)))
            add_jump_tables(library, references[i].from);
    }
    library->has_jump_tables = true;
    return library->jump_tables;
}
