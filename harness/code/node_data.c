/* Data without the addresses in it. */
#include "harness/code/node.h"

enum { SLOT_SIZE = 8 };

static bool add_relocation(struct node_reader *reader, const struct elf_relocation *relocation) {
    struct library *library = reader->node->library;
    const struct elf_symbol *symbol = relocation->symbol;
    uint32_t type = relocation->type;
    uint64_t addend = (uint64_t)relocation->addend;
    bool is_thread_local =
        type == R_X86_64_DTPMOD64 || type == R_X86_64_DTPOFF64 || type == R_X86_64_TPOFF64 || type == R_X86_64_TLSDESC;
    if (type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE) {
        reader_add_number(reader, type);
        reader_add_edge(reader, (struct edge){.to = type == R_X86_64_IRELATIVE
                                                        ? node_of_function(library, addend, ANY_RESULT)
                                                        : node_of(library, NODE_POINTER,
                                                                  (struct address_span){addend, addend}, 0)});
        return true;
    }
    /* Another function that takes an import's address turns its JUMP_SLOT into a GLOB_DAT. */
    reader_add_number(reader, is_thread_local ? type : R_X86_64_64);
    reader_add_number(reader, addend);
    if (!symbol) {
        reader_add_edge(reader, (struct edge){.to = node_of(library, NODE_THREAD_LOCAL, (struct address_span){0}, 0)});
        return is_thread_local;
    }
    reader_add_text(reader, symbol->name);
    reader_add_text(reader, symbol->version);
    reader_add_edge(reader, (struct edge){.name = symbol->name});
    return symbol->binding != STB_LOCAL &&
           (is_thread_local || type == R_X86_64_64 || type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT);
}

static void clear_overlap(uint8_t *bytes, struct address_span span, struct address_span cleared) {
    uint64_t start = cleared.start > span.start ? cleared.start : span.start,
             end = cleared.end < span.end ? cleared.end : span.end;
    if (start < end) memset(bytes + (start - span.start), 0, end - start);
}

/* It is a section, or an object together with the nameless data before it. */
static bool may_hold_other_data(const struct code_node *node) {
    return node->kind == NODE_SECTION ||
           (node->kind == NODE_DATA && !library_object_at(node->library, node->span.start) &&
            library_object_at(node->library, node->span.end - 1));
}

static bool add_bytes(struct node_reader *reader, const struct elf_section *section, struct address_span span) {
    struct library *library = reader->node->library;
    const struct elf_file *file = &library->file;
    struct spans tables = may_hold_other_data(reader->node) ? find_jump_tables(library) : (struct spans){0};
    size_t size = span.end - span.start,
           first = elf_relocations_from(file, span.start < SLOT_SIZE ? 0 : span.start - SLOT_SIZE + 1);
    size_t last = elf_relocations_from(file, span.end);
    bool ok = true;
    reader_add_number(reader, size);
    for (size_t i = first; i < last; i++) {
        reader_add_number(reader, file->relocations[i].address - span.start);
        ok &= add_relocation(reader, &file->relocations[i]);
    }
    if (!section->bytes) return ok;
    const uint8_t *bytes = section->bytes + (span.start - section->address);
    uint8_t *copy = first < last || tables.count ? memcpy(arena_alloc(reader->arena, size, 1), bytes, size) : NULL;
    for (size_t i = first; i < last; i++)
        clear_overlap(copy, span,
                      (struct address_span){file->relocations[i].address, file->relocations[i].address + SLOT_SIZE});
    for (size_t i = 0; i < tables.count; i++) clear_overlap(copy, span, tables.items[i]);
    struct digest digest = hash_bytes(copy ? copy : bytes, size);
    reader_add_text(reader, digest.hex);
    return ok;
}

/* Code holds their offsets as plain numbers, so they cannot be told apart. */
static bool add_thread_locals(struct node_reader *reader) {
    const struct elf_file *file = &reader->node->library->file;
    bool ok = true;
    for (const struct elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (!(section->flags & SHF_ALLOC) || !(section->flags & SHF_TLS)) continue;
        reader_add_number(reader, section->size);
        if (section->bytes)
            ok &= add_bytes(reader, section, (struct address_span){section->address, section->address + section->size});
    }
    return ok;
}

bool read_data_node(struct node_reader *reader) {
    struct code_node *node = reader->node;
    if (node->kind == NODE_THREAD_LOCAL) return add_thread_locals(reader);
    struct address_span span = node->span;
    const struct elf_section *section = elf_section_at(&node->library->file, span.start);
    if (!section || span.end <= span.start || span.end > section->address + section->size) return false;
    node->is_variable =
        section_holds_data(section) && (section->flags & SHF_WRITE) && !text_starts(section->name, ".data.rel.ro");
    reader_add_number(reader, node->is_variable);
    /* A constant costs the same anywhere within one line. A variable may share its line with another thread's. */
    bool is_in_one_line = span.start / CACHE_LINE == (span.end - 1) / CACHE_LINE;
    if (node->is_variable || (node->kind != NODE_TEXT && !is_in_one_line))
        text_append(&reader->layout, (uint8_t[]){span.start % CACHE_LINE}, 1);
    return add_bytes(reader, section, span);
}
