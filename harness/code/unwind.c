#include "harness/code/unwind.h"

enum { FORMAT = 0x0f, SIGNED = 0x08, BASE = 0x70, RELATIVE = 0x10, LONGEST_AUGMENTATION = 8 };

uint64_t dwarf_read_fixed(struct dwarf_reader *reader, size_t bytes) {
    uint64_t value = 0;
    reader->failed = reader->failed || !elf_read(&value, bytes, reader->section, reader->offset);
    reader->offset += bytes;
    return value;
}

static uint64_t extend_sign(uint64_t value, size_t bits) {
    return bits < 64 && value >> (bits - 1) & 1 ? value | UINT64_MAX << bits : value;
}

static uint64_t read_variable(struct dwarf_reader *reader, size_t *bits) {
    uint64_t value = 0, byte = 0x80;
    for (*bits = 0; (byte & 0x80) && *bits < 64; *bits += 7) {
        byte = dwarf_read_fixed(reader, 1);
        value |= (byte & 0x7f) << *bits;
    }
    reader->failed |= byte >= 0x80;
    return value;
}

size_t dwarf_encoded_size(unsigned encoding) {
    static const size_t sizes[SIGNED] = {8, 0, 2, 4, 8};
    return sizes[encoding % SIGNED];
}

uint64_t dwarf_read_encoded(struct dwarf_reader *reader, unsigned encoding) {
    if (encoding == DWARF_OMITTED) return 0;
    uint64_t place = reader->section->address + reader->offset;
    size_t size = dwarf_encoded_size(encoding), bits = 8 * size;
    reader->failed |= (!size && (encoding & FORMAT & ~SIGNED) != DWARF_ULEB) || (encoding & BASE) > RELATIVE;
    uint64_t value = size ? dwarf_read_fixed(reader, size) : read_variable(reader, &bits);
    if (encoding & SIGNED) value = extend_sign(value, bits);
    return reader->failed ? 0 : value && (encoding & RELATIVE) ? place + value : value;
}

/* A common information entry: what several functions' entries share. */
struct common_entry {
    unsigned address_encoding, handlers_encoding;
    uint64_t personality;
};

static unsigned read_byte(struct dwarf_reader *reader) {
    return (unsigned)dwarf_read_fixed(reader, 1);
}

static bool read_common(struct common_entry *common, struct dwarf_reader reader) {
    char letters[LONGEST_AUGMENTATION + 1] = "";
    *common = (struct common_entry){.handlers_encoding = DWARF_OMITTED};
    dwarf_read_fixed(&reader, 4);
    if (dwarf_read_fixed(&reader, 4) != 0) return false;
    unsigned version = read_byte(&reader);
    for (size_t i = 0; (letters[i] = (char)read_byte(&reader)); i++)
        if (i == LONGEST_AUGMENTATION) return false;
    if (letters[0] != 'z') return !letters[0] && !reader.failed;
    dwarf_read_encoded(&reader, DWARF_ULEB);                                     /* code alignment */
    dwarf_read_encoded(&reader, DWARF_SLEB);                                     /* data alignment */
    version == 1 ? read_byte(&reader) : dwarf_read_encoded(&reader, DWARF_ULEB); /* return register */
    dwarf_read_encoded(&reader, DWARF_ULEB);                                     /* length of what follows */
    for (const char *letter = letters + 1; *letter; letter++) {
        if (!strchr("RLPSBG", *letter)) return false;
        if (*letter == 'R') common->address_encoding = read_byte(&reader);
        if (*letter == 'L') common->handlers_encoding = read_byte(&reader);
        if (*letter == 'P') common->personality = dwarf_read_encoded(&reader, read_byte(&reader));
    }
    return !reader.failed;
}

static bool read_entry(struct unwind_entry *entry, struct dwarf_reader reader, uint64_t common_offset) {
    struct common_entry common;
    if (!read_common(&common, (struct dwarf_reader){reader.section, common_offset, false})) return false;
    *entry = (struct unwind_entry){.personality = common.personality};
    entry->start = dwarf_read_encoded(&reader, common.address_encoding);
    entry->end = entry->start + dwarf_read_encoded(&reader, common.address_encoding & FORMAT);
    if (common.handlers_encoding != DWARF_OMITTED) {
        dwarf_read_encoded(&reader, DWARF_ULEB);
        entry->handlers = dwarf_read_encoded(&reader, common.handlers_encoding);
    }
    return !reader.failed && entry->end >= entry->start;
}

static void read_section(struct arena *arena, struct unwind_table *table, const struct elf_section *section) {
    for (uint64_t at = 0, length = 0; at < section->size; at += 4 + length) {
        struct dwarf_reader reader = {section, at, false};
        struct unwind_entry entry;
        length = dwarf_read_fixed(&reader, 4);
        uint64_t back = length ? dwarf_read_fixed(&reader, 4) : 0;
        table->is_partial |= reader.failed || !elf_fits(at + 4, length, section->size);
        if (!back) continue;
        if (!read_entry(&entry, reader, at + 4 - back))
            table->is_partial = true;
        else if (entry.start && entry.end > entry.start)
            *ARENA_PUSH(arena, table->entries, table->count) = entry;
    }
}

struct unwind_table unwind_read(struct arena *arena, const struct elf_file *file) {
    struct unwind_table table = {0};
    for (const struct elf_section *section = file->sections; section < file->sections + file->section_count; section++)
        if (section->bytes && text_equal(section->name, ".eh_frame")) read_section(arena, &table, section);
    return table;
}
