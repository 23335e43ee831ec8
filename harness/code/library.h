/* A shared library, with what is known about who refers to what in it. Most of that is worked out on first use, so
 * two threads must not use one library at once. */
#pragma once

#include "base/map.h"
#include "harness/code/elf.h"
#include "harness/code/image.h"
#include "harness/code/step.h"
#include "harness/code/unwind.h"

struct address_span {
    uint64_t start, end;
};

struct spans {
    struct address_span *items;
    size_t count;
};

/* Data that a symbol gives a size to. Symbols that overlap are one object. */
struct data_object {
    uint64_t start, end;
    bool is_exported, is_virtual_table;
};

/* An address that an instruction or a relocation names. */
struct reference {
    uint64_t target;
    uint64_t from; /* the start of the instruction's function if that is known, else the place itself */
    uint64_t place;
};

/* The definitions of one exported name, which differ in their versions. */
struct definition {
    const struct elf_symbol *symbol;
    const struct definition *next;
};

struct library {
    struct arena *arena;
    struct elf_file file;
    struct elf_summary summary;
    bool is_opaque;        /* nothing in it can be followed; the members below `needed` are then empty */
    struct map exports;    /* of struct definition */
    struct strings needed; /* the libraries that it links, without their folders */
    uint64_t initialiser;  /* DT_INIT, or 0 */
    struct image *image;
    struct unwind_table unwind; /* in the order of addresses, as are all lists here */
    struct data_object *objects;
    size_t object_count;
    struct address_span code; /* from its first executable byte to its last */

    /* references.c */
    struct reference *references;
    size_t reference_count;
    bool *starts_instruction; /* by offset in `code`; NULL until the references are gathered */
    /* flow.c */
    uint32_t *step_numbers; /* by offset in `code`; all 0 between calls */
    size_t steps_decoded;
    /* node.c and node_code.c */
    struct map nodes;
    struct spans jump_tables;
    bool has_jump_tables;
};

/* It lives in the arena, and points into the file, whose tables have been read. */
struct library *library_make(struct arena *arena, const struct elf_file *file, struct elf_summary summary);

/* False outside the executable sections, too. */
bool library_decode(const struct library *library, struct code_step *step, uint64_t address);
bool library_holds_code(const struct library *library, uint64_t address);
/* Where the four bytes at `address` lead as a distance from `base`; 0 if the file does not hold them. */
uint64_t library_follow_distance(const struct library *library, uint64_t address, uint64_t base);
/* The object that holds the address, or NULL. */
const struct data_object *library_object_at(const struct library *library, uint64_t address);
/* The index of the first object that ends after the address. */
size_t library_objects_from(const struct library *library, uint64_t address);
/* Whether the section holds variables or constants, and not code or tables for the loader and the unwinder. */
bool section_holds_data(const struct elf_section *section);
bool section_holds_constructors(const struct elf_section *section);

/* The address must lie in the section. */
static inline uint8_t section_byte(const struct elf_section *section, uint64_t address) {
    return section->bytes ? section->bytes[address - section->address] : 0;
}

/* references.c: the first call reads all of the library's code. */

/* Those whose targets lie in the span, in the order of their targets. */
const struct reference *library_references(struct library *library, struct address_span span, size_t *count);
/* Whether any has its target from `start` up to `end`. */
bool library_is_named(struct library *library, uint64_t start, uint64_t end);
/* Whether an instruction starts there, when each function is read from its start. */
bool library_starts_instruction(struct library *library, uint64_t address);

/* handlers.c */

/* What happens when a call throws an exception. */
struct handler {
    uint64_t landing_pad; /* 0 if there is none */
    struct text choices;  /* which types it catches, without addresses; the caller frees it */
    struct spans slots;   /* that hold the personality routine and those types */
};

/* False if the tables cannot be understood. */
bool library_find_handler(struct arena *arena, struct handler *handler, const struct library *library,
                          const struct code_step *step);
