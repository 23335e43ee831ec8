#include "harness/code/literal.h"

enum { WIDEST_LOAD = 64 };

static bool is_text(uint8_t byte) {
    return (byte >= ' ' && byte < 0x7f) || (byte >= '\a' && byte <= '\r') || byte == 0x1b;
}

/* The length of the character at that address, in UTF-8; 0 for any other byte. */
static size_t character_at(const struct elf_section *section, uint64_t address) {
    uint8_t first = section_byte(section, address);
    size_t length = is_text(first) ? 1 : first < 0xc2 || first > 0xf4 ? 0 : 2U + (first >= 0xe0) + (first >= 0xf0);
    if (!elf_fits(address - section->address, length, section->size)) return 0;
    for (size_t i = 1; i < length; i++)
        if ((section_byte(section, address + i) & 0xc0) != 0x80) return 0;
    return length;
}

/* A compiler knows the elements of a constant array, so what it loads from a fixed place is a constant by itself. */
static bool is_loaded_directly(struct library *library, uint64_t address) {
    size_t count = 0;
    const struct reference *references = library_references(
        library, (struct address_span){address < WIDEST_LOAD ? 0 : address - WIDEST_LOAD, address + 1}, &count);
    struct code_step step;
    for (size_t i = 0; i < count; i++)
        if (library_decode(library, &step, references[i].place) && step.target + step.memory.size > address)
            return true;
    return false;
}

static uint64_t start_of_text(const struct library *library, const struct elf_section *section, uint64_t end) {
    while (end > section->address && is_text(section_byte(section, end - 1)) && !library_object_at(library, end - 1))
        end--;
    return end;
}

/* Whether what ends before the address, but for zeros, has a use of its own. */
static bool is_apart_from_previous(struct library *library, const struct elf_section *section, uint64_t address) {
    uint64_t end = address;
    while (end > section->address && !section_byte(section, end - 1) && !library_object_at(library, end - 1)) end--;
    return end == section->address || library_object_at(library, end - 1) || is_loaded_directly(library, end - 1) ||
           (end < address && library_is_named(library, start_of_text(library, section, end), end));
}

/* Whether what starts at the address is something other than more elements of an array. */
static bool is_apart_from_next(struct library *library, const struct elf_section *section, uint64_t address) {
    uint64_t end = section->address + section->size, at = address;
    if (address == end || library_object_at(library, address) || is_loaded_directly(library, address)) return true;
    for (size_t length = 0; at < end && (length = character_at(section, at));) at += length;
    return at < end && !section_byte(section, at);
}

/* A string may hold NULs, so it lasts until something else is named after one. */
static bool find_end(uint64_t *end, struct library *library, const struct elf_section *section, uint64_t address) {
    uint64_t at = address;
    *end = address + 1;
    while (at < section->address + section->size && !library_object_at(library, at)) {
        size_t length = character_at(section, at);
        if (at > address && !section_byte(section, at - 1) && library_is_named(library, at, at + 1)) break;
        if (!length && section_byte(section, at)) return false;
        at += length ? length : 1;
        if (length) *end = at + 1;
    }
    return *end <= at && is_apart_from_next(library, section, at);
}

/* The linker stores one string as the tail of another, so the text before it counts only if no one names that. */
bool literal_find(struct address_span *text, struct library *library, const struct elf_section *section,
                  uint64_t address) {
    uint64_t start = start_of_text(library, section, address);
    bool is_tail = library_is_named(library, start, address);
    text->start = is_tail ? address : start;
    if (!find_end(&text->end, library, section, address)) return false;
    if (!section_byte(section, address) && start == address && text->end > address + 1) return false;
    const struct data_object *previous = address > section->address ? library_object_at(library, address - 1) : NULL;
    if (previous) text->start = previous->start;
    return is_tail || is_apart_from_previous(library, section, start);
}
