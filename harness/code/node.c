#include "harness/code/node.h"

#include "harness/code/extent.h"

struct code_node *node_of(struct library *library, enum code_node_kind kind, struct address_span span, size_t detail) {
    char key[64];
    if (library->is_opaque) kind = NODE_WHOLE, span = (struct address_span){0}, detail = 0;
    snprintf(key, sizeof key, "%x %jx %jx %zx", kind, (uintmax_t)span.start, (uintmax_t)span.end, detail);
    struct code_node *node = map_obtain(library->arena, &library->nodes, key, sizeof *node);
    if (!node->library) *node = (struct code_node){library, kind, span, .detail = detail};
    return node;
}

void reader_add_number(struct node_reader *reader, uint64_t number) {
    text_append(&reader->content, &number, sizeof number);
}

void reader_add_text(struct node_reader *reader, const char *text) {
    text_append(&reader->content, text, strlen(text) + 1);
}

void reader_add_edge(struct node_reader *reader, struct edge edge) {
    struct code_node *node = reader->node;
    reader_add_text(reader, "edge");
    *ARENA_PUSH(node->library->arena, node->edges, node->edge_count) = edge;
}

static void add_node(struct node_reader *reader, enum code_node_kind kind, struct address_span span, size_t detail) {
    reader_add_edge(reader, (struct edge){.to = node_of(reader->node->library, kind, span, detail)});
}

/* From a label, code may compute any other of the function. Arithmetic that we can see may lead anywhere: the large
 * code model finds all functions and data that way. */
static bool add_pointer_to_code(struct node_reader *reader, uint64_t address, const struct usage *usage) {
    const struct code_function *function = image_function_at(reader->node->library->image, address);
    if (!function || usage->is_moved || usage->is_accessed) return false;
    reader_add_number(reader, address - function->start);
    add_node(reader, NODE_CODE, (struct address_span){address, address}, ANY_RESULT);
    if (address > function->start)
        add_node(reader, NODE_CODE, (struct address_span){function->start, function->end}, ANY_RESULT);
    return true;
}

bool reader_add_pointer(struct node_reader *reader, uint64_t address, const struct usage *usage) {
    static const enum code_node_kind kinds[] = {
        [EXTENT_SPANS] = NODE_DATA, [EXTENT_TEXT] = NODE_TEXT, [EXTENT_SECTIONS] = NODE_SECTION};
    struct library *library = reader->node->library;
    if (library_holds_code(library, address) && !usage_is_bounded(library, usage))
        return add_pointer_to_code(reader, address, usage);
    struct extent extent = extent_of(reader->arena, library, address, usage);
    if (extent.kind == EXTENT_UNKNOWN) return false;
    reader_add_number(reader, address - extent.spans.items[0].start);
    for (size_t i = 0; i < extent.spans.count; i++) add_node(reader, kinds[extent.kind], extent.spans.items[i], 0);
    return true;
}

static bool read_pointer(struct node_reader *reader, uint64_t address) {
    struct usage usage = usage_of_escaped(address);
    return reader_add_pointer(reader, address, &usage);
}

/* A reference by name says which object it means, whatever it adds to the address. */
static bool read_symbol(struct node_reader *reader) {
    struct library *library = reader->node->library;
    const struct elf_symbol *symbol = &library->file.symbols[reader->node->span.start];
    reader_add_text(reader, arena_printf(reader->arena, "%s %d %d %d", symbol->version, symbol->is_old_version,
                                         symbol->type, symbol->binding));
    if (symbol->type == STT_TLS || symbol->section == SHN_ABS) {
        reader_add_number(reader, symbol->value);
        if (symbol->type == STT_TLS) add_node(reader, NODE_THREAD_LOCAL, (struct address_span){0}, 0);
    } else if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) {
        add_node(reader, NODE_CODE, (struct address_span){symbol->value, symbol->value},
                 symbol->type == STT_FUNC ? reader->node->detail : ANY_RESULT);
    } else if (symbol->type == STT_OBJECT && symbol->size) {
        add_node(reader, NODE_DATA, (struct address_span){symbol->value, symbol->value + symbol->size}, 0);
        return !leads_to_function(library, symbol->value);
    } else {
        return read_pointer(reader, symbol->value);
    }
    return true;
}

static void read_whole(struct node_reader *reader) {
    const struct library *library = reader->node->library;
    bool *is_named = arena_alloc(reader->arena, library->file.dynamic_count, sizeof *is_named);
    reader_add_text(reader, library->summary.digest.hex);
    for (size_t i = 0; i < library->file.relocation_count; i++)
        if (library->file.relocations[i].symbol)
            is_named[library->file.relocations[i].symbol - library->file.symbols] = true;
    for (size_t i = 0; i < library->file.dynamic_count; i++)
        if (is_named[i] || (i && library->file.symbols[i].section == SHN_UNDEF))
            reader_add_edge(reader, (struct edge){.name = library->file.symbols[i].name});
}

static bool read_content(struct node_reader *reader) {
    switch (reader->node->kind) {
    case NODE_CODE: return read_code_node(reader);
    case NODE_POINTER: return read_pointer(reader, reader->node->span.start);
    case NODE_SYMBOL: return read_symbol(reader);
    case NODE_WHOLE: return read_whole(reader), true;
    default: return read_data_node(reader);
    }
}

void node_read(struct code_node *node) {
    if (node->is_read) return;
    SCRATCH_ARENA(arena);
    struct node_reader reader = {&arena, .node = node};
    node->is_read = true;
    reader_add_number(&reader, node->kind == NODE_WHOLE);
    if (!read_content(&reader)) add_node(&reader, NODE_WHOLE, (struct address_span){0}, 0);
    node->content = hash_bytes(reader.content.data, reader.content.length);
    if (reader.layout.length) node->layout = hash_bytes(reader.layout.data, reader.layout.length);
    text_free(&reader.content);
    text_free(&reader.layout);
}
