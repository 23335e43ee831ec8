/* The tables of exception handlers (.gcc_except_table). No jump leads to a handler: only these tables do. */
#include "harness/code/library.h"

enum { INDIRECT = 0x80, RELATIVE_OR_INDIRECT = 0xf0, MOST_CHOICES = 1000 };

struct handler_table {
    struct dwarf_reader reader;
    unsigned type_encoding, site_encoding;
    uint64_t types_end, sites_end; /* offsets in the section; the actions follow the call sites */
};

static const struct unwind_entry *entry_at(const struct library *library, uint64_t address) {
    for (size_t low = 0, high = library->unwind.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (address < library->unwind.entries[middle].start)
            high = middle;
        else if (address >= library->unwind.entries[middle].end)
            low = middle + 1;
        else
            return &library->unwind.entries[middle];
    }
    return NULL;
}

/* Landing pads count from the function's start, unless the table names another, which compilers rarely do. */
static bool read_header(struct handler_table *table) {
    struct dwarf_reader *reader = &table->reader;
    if (dwarf_read_fixed(reader, 1) != DWARF_OMITTED) return false;
    table->type_encoding = (unsigned)dwarf_read_fixed(reader, 1);
    uint64_t distance = table->type_encoding == DWARF_OMITTED ? 0 : dwarf_read_encoded(reader, DWARF_ULEB);
    table->types_end = reader->offset + distance;
    table->site_encoding = (unsigned)dwarf_read_fixed(reader, 1);
    distance = dwarf_read_encoded(reader, DWARF_ULEB);
    table->sites_end = reader->offset + distance;
    return !reader->failed && !(table->site_encoding & RELATIVE_OR_INDIRECT);
}

static void add_slot(struct arena *arena, struct handler *handler, uint64_t address) {
    *ARENA_PUSH(arena, handler->slots.items, handler->slots.count) =
        (struct address_span){address, address + sizeof address};
}

static bool add_type(struct arena *arena, struct handler *handler, const struct handler_table *table, uint64_t number) {
    size_t size = dwarf_encoded_size(table->type_encoding);
    struct dwarf_reader reader = {table->reader.section, table->types_end - number * size, false};
    uint64_t slot = dwarf_read_encoded(&reader, table->type_encoding);
    text_printf(&handler->choices, slot ? " type" : " any");
    if (slot) add_slot(arena, handler, slot);
    return size && !reader.failed && (table->type_encoding & INDIRECT);
}

/* A positive filter is the number of a type. A negative one leads to a list of those that may be thrown. */
static bool add_filter(struct arena *arena, struct handler *handler, const struct handler_table *table,
                       int64_t filter) {
    text_printf(&handler->choices, " %jd", (intmax_t)filter);
    if (filter >= 0) return !filter || add_type(arena, handler, table, (uint64_t)filter);
    struct dwarf_reader list = {table->reader.section, table->types_end + ~(uint64_t)filter, false};
    for (uint64_t number = 0, count = 0; (number = dwarf_read_encoded(&list, DWARF_ULEB)); count++)
        if (count == MOST_CHOICES || !add_type(arena, handler, table, number)) return false;
    return !list.failed;
}

static bool add_actions(struct arena *arena, struct handler *handler, const struct handler_table *table,
                        uint64_t action) {
    struct dwarf_reader reader = {table->reader.section, table->sites_end + action - 1, false};
    for (size_t count = 0; count < MOST_CHOICES && handler->slots.count < MOST_CHOICES; count++) {
        if (!add_filter(arena, handler, table, (int64_t)dwarf_read_encoded(&reader, DWARF_SLEB))) return false;
        uint64_t place = reader.offset, distance = dwarf_read_encoded(&reader, DWARF_SLEB);
        if (!distance) return !reader.failed;
        reader.offset = place + distance;
    }
    return false;
}

/* As the unwinder does, it goes by the call's last byte, and takes the sites to be in order. */
bool library_find_handler(struct arena *arena, struct handler *handler, const struct library *library,
                          const struct code_step *step) {
    uint64_t call = step->address + step->length - 1;
    const struct unwind_entry *entry = entry_at(library, call);
    *handler = (struct handler){0};
    if (!entry || !entry->handlers) return true;
    const struct elf_section *section = elf_section_at(&library->file, entry->handlers);
    if (!section || library_holds_code(library, entry->personality)) return false;
    struct handler_table table = {.reader = {section, entry->handlers - section->address, false}};
    if (!read_header(&table)) return false;
    add_slot(arena, handler, entry->personality);
    while (table.reader.offset < table.sites_end && !table.reader.failed) {
        uint64_t start = entry->start + dwarf_read_encoded(&table.reader, table.site_encoding);
        uint64_t length = dwarf_read_encoded(&table.reader, table.site_encoding);
        uint64_t pad = dwarf_read_encoded(&table.reader, table.site_encoding);
        uint64_t action = dwarf_read_encoded(&table.reader, DWARF_ULEB);
        if (call < start) break;
        if (call - start >= length) continue;
        handler->landing_pad = pad ? entry->start + pad : 0;
        text_printf(&handler->choices, "site");
        return !table.reader.failed && (!action || add_actions(arena, handler, &table, action));
    }
    return !table.reader.failed;
}
