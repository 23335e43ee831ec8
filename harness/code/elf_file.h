/* The tables of a 64-bit, little-endian ELF file. Any bytes may be given: what lies outside the file is left out. */
#pragma once

#include "base/text.h"

#include <elf.h>

enum { SECTION_PACKED_RELOCATIONS = 19 }; /* SHT_RELR, which older headers lack */

struct elf_section {
    const char *name;
    uint32_t type, link;
    uint64_t flags, address, size, entry_size;
    const uint8_t *bytes; /* NULL for SHT_NOBITS */
};

struct elf_symbol {
    const char *name;
    const char *version; /* "" if it has none */
    uint64_t value, size;
    uint16_t section; /* SHN_UNDEF for one that another file must define */
    uint8_t type, binding;
    bool is_exported;    /* other files can bind to it */
    bool is_old_version; /* only a reference to that very version binds to it */
};

struct elf_relocation {
    uint64_t address;
    uint32_t type;
    const struct elf_symbol *symbol; /* NULL if it has none */
    int64_t addend;
};

struct elf_file {
    const uint8_t *data;
    size_t length;
    Elf64_Ehdr header;
    struct elf_section *sections;
    size_t section_count;
    /* The rest is filled in by elf_file_read_tables(). */
    Elf64_Phdr *segments;
    size_t segment_count;
    struct elf_symbol *symbols; /* the dynamic ones first */
    size_t symbol_count, dynamic_count;
    struct elf_relocation *relocations; /* those that the loader applies, in the order of their addresses */
    size_t relocation_count;
};

/* Reads the header and the sections. False if the bytes are no such file. The result points into them. */
bool elf_file_parse(struct arena *arena, struct elf_file *file, const void *data, size_t length);
void elf_file_read_tables(struct arena *arena, struct elf_file *file);
/* Both steps, on a file that stays mapped until the arena is freed. ERR_FAILED if it is missing or no such file. */
bool elf_file_open(struct arena *arena, struct elf_file *file, const char *path, struct error *err);

/* As image_bytes(). */
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t *available);
/* The loaded section that holds the address, or NULL. Those of thread-local variables have no address. */
const struct elf_section *elf_section_at(const struct elf_file *file, uint64_t address);
/* The string at that offset in a section; "" if there is none. */
const char *elf_string(const struct elf_file *file, size_t section, uint64_t offset);
/* The index of the first relocation at or after the address. */
size_t elf_relocations_from(const struct elf_file *file, uint64_t address);
/* NULL if there is none at that very address. */
const struct elf_relocation *elf_relocation_at(const struct elf_file *file, uint64_t address);

static inline bool elf_fits(uint64_t offset, uint64_t size, uint64_t length) {
    return offset <= length && size <= length - offset;
}

/* Copies `size` bytes from that offset in a section, unless they lie outside it. */
static inline bool elf_read(void *to, size_t size, const struct elf_section *section, uint64_t offset) {
    return section->bytes && elf_fits(offset, size, section->size) && memcpy(to, section->bytes + offset, size);
}
