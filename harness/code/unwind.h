/* What .eh_frame tells of each function. Stripping leaves that table alone. */
#pragma once

#include "harness/code/elf_file.h"

struct unwind_entry {
    uint64_t start, end;
    uint64_t handlers;    /* the address of its table of exception handlers, or 0 */
    uint64_t personality; /* of the routine that reads that table, or of the slot that holds the routine; or 0 */
};

struct unwind_table {
    struct unwind_entry *entries; /* in the file's order */
    size_t count;
    bool is_partial; /* some entries could not be understood */
};

struct unwind_table unwind_read(struct arena *arena, const struct elf_file *file);

/* Reads the numbers of unwind and exception tables. Once it has failed, all reads give 0. */
struct dwarf_reader {
    const struct elf_section *section;
    uint64_t offset;
    bool failed;
};

enum { DWARF_ULEB = 0x01, DWARF_SLEB = 0x09, DWARF_OMITTED = 0xff };

uint64_t dwarf_read_fixed(struct dwarf_reader *reader, size_t bytes);
/* A number in a DW_EH_PE encoding. A relative one becomes an address, but an indirect one is not followed. */
uint64_t dwarf_read_encoded(struct dwarf_reader *reader, unsigned encoding);
/* The bytes that such a number takes; 0 if that varies. */
size_t dwarf_encoded_size(unsigned encoding);
