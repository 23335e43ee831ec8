#include "harness/code/extent.h"

#include "harness/code/literal.h"

enum { MOST_PADDING = 64 };

static void add_span(struct arena *arena, struct extent *extent, uint64_t start, uint64_t end) {
    *ARENA_PUSH(arena, extent->spans.items, extent->spans.count) = (struct address_span){start, end};
}

bool usage_is_bounded(const struct library *library, const struct usage *usage) {
    const struct elf_section *section = elf_section_at(&library->file, (uint64_t)usage->low);
    return section && !usage->is_relative && usage->low < usage->high &&
           (uint64_t)usage->high <= section->address + section->size;
}

bool leads_to_function(const struct library *library, uint64_t address) {
    uint64_t target = library_follow_distance(library, address, address);
    const struct code_function *function = image_function_at(library->image, target);
    return function && function->start == target;
}

/* All constants, or all that the loader or the code may write, or both. */
static struct extent whole_sections(struct arena *arena, const struct library *library, const struct elf_section *own,
                                    bool both) {
    const struct elf_file *file = &library->file;
    struct extent extent = {.kind = EXTENT_SECTIONS};
    add_span(arena, &extent, own->address, own->address + own->size);
    for (const struct elf_section *other = file->sections; other < file->sections + file->section_count; other++)
        if (other != own && other->size && section_holds_data(other) &&
            (both || !((other->flags ^ own->flags) & SHF_WRITE)))
            add_span(arena, &extent, other->address, other->address + other->size);
    return extent;
}

static bool may_be_text(const struct elf_section *section, uint64_t address, const struct usage *usage) {
    return section->bytes && !(section->flags & SHF_WRITE) && !usage->is_scaled &&
           usage->near_low == (int64_t)address && usage->near_high <= (int64_t)address + 1;
}

/* A compiler drops what nothing uses. An object that nothing names is therefore reached from outside its bounds. */
static void add_unnamed_objects(struct arena *arena, struct extent *extent, struct library *library,
                                const struct elf_section *section) {
    const struct data_object *object = library->objects + library_objects_from(library, section->address);
    for (; object < library->objects + library->object_count && object->start < section->address + section->size;
         object++)
        if (!object->is_exported && !library_is_named(library, object->start, object->end))
            add_span(arena, extent, object->start, object->end);
}

/* For the same reason, a function that is the only one to name an object, and keeps the pointer, means that object. */
static bool has_one_user(struct library *library, const struct data_object *object) {
    size_t count = 0;
    const struct reference *references =
        library_references(library, (struct address_span){object->start, object->end}, &count);
    for (size_t i = 1; i < count; i++)
        if (references[i].from != references[0].from) return false;
    return !object->is_exported;
}

/* Where what ends at an object's start begins: the object before it, or data without a symbol, but not padding.
 * Returns 0 if that lies in another section. */
static uint64_t start_of_previous(const struct library *library, const struct elf_section *section,
                                  const struct data_object *object) {
    if (object->start == section->address)
        return section_holds_data(elf_section_at(&library->file, object->start - 1)) ? 0 : object->start;
    const struct data_object *previous =
        object > library->objects && object[-1].start >= section->address ? object - 1 : NULL;
    uint64_t gap = previous ? previous->end : section->address, at = gap;
    if (gap == object->start) return previous->start;
    while (at < object->start && at < gap + MOST_PADDING && !section_byte(section, at)) at++;
    return at == object->start ? object->start : gap;
}

/* The user's own sections hold arrays of objects that the linker has gathered. */
static bool keeps_objects_apart(const struct elf_section *section) {
    static const char *const names[] = {".rodata", ".data", ".data.rel.ro", ".bss", ".lrodata", ".ldata", ".lbss"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (text_equal(section->name, names[i])) return true;
    return false;
}

/* For a pointer to an object's start that may leave the object. */
static bool find_objects_around(struct arena *arena, struct extent *extent, struct library *library,
                                const struct data_object *object, const struct usage *usage) {
    const struct elf_section *section = elf_section_at(&library->file, object->start);
    const struct data_object *first = usage->near_low < (int64_t)object->start
                                          ? library_object_at(library, (uint64_t)usage->near_low)
                                          : object,
                             *last = usage->near_high > (int64_t)object->end
                                         ? library_object_at(library, (uint64_t)usage->near_high - 1)
                                         : object;
    if (!first || !last || first->start < section->address || last->end > section->address + section->size)
        return false;
    uint64_t start = first->start;
    bool may_be_end = usage->escapes || !has_one_user(library, object);
    if (first == object && usage->low < (int64_t)start && !object->is_virtual_table && may_be_end)
        start = start_of_previous(library, section, object);
    if (!start) return false;
    add_span(arena, extent, start, last->end);
    add_unnamed_objects(arena, extent, library, section);
    return true;
}

static struct extent one_span(struct arena *arena, enum extent_kind kind, uint64_t start, uint64_t end) {
    struct extent extent = {.kind = kind};
    add_span(arena, &extent, start, end);
    return extent;
}

/* One may point just past the last object of a section. */
static const struct elf_section *data_section_of(const struct library *library, uint64_t address) {
    const struct elf_section *section = elf_section_at(&library->file, address);
    if (!section) section = elf_section_at(&library->file, address - 1);
    return section_holds_data(section) ? section : NULL;
}

struct extent extent_of(struct arena *arena, struct library *library, uint64_t address, const struct usage *usage) {
    const struct elf_section *section = data_section_of(library, address);
    const struct data_object *object = library_object_at(library, address);
    bool at_start =
        section && object && (object->start == address || object->is_virtual_table) && keeps_objects_apart(section);
    bool is_bounded = usage_is_bounded(library, usage);
    struct extent extent = {.kind = EXTENT_SPANS};
    struct address_span text;
    if (is_bounded && at_start && (uint64_t)usage->low >= object->start && (uint64_t)usage->high <= object->end)
        return one_span(arena, EXTENT_SPANS, object->start, object->end);
    if (!is_bounded && (!section || leads_to_function(library, address)))
        return (struct extent){.kind = EXTENT_UNKNOWN};
    if (at_start && !usage->is_relative && (!is_bounded || has_one_user(library, object)) &&
        find_objects_around(arena, &extent, library, object, usage))
        return extent;
    if (is_bounded) return one_span(arena, EXTENT_SPANS, (uint64_t)usage->low, (uint64_t)usage->high);
    if (!object && !usage->is_relative && address < section->address + section->size &&
        may_be_text(section, address, usage) && literal_find(&text, library, section, address))
        return one_span(arena, EXTENT_TEXT, text.start, text.end);
    return whole_sections(arena, library, section, usage->is_relative);
}
