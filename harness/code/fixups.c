#include "harness/code/fixups.h"

#include "harness/code/elf_file.h"
#include "harness/code/image.h"
#include "harness/code/instruction.h"

/* It is copied before every turn. */
enum { MOST_MEGABYTES = 16 };

struct search {
    struct arena *arena;
    const struct elf_file *file;
    struct fixups *fixups;
};

static bool is_code(const struct elf_section *section) {
    return section && section->bytes && section->size && (section->flags & SHF_ALLOC) &&
           (section->flags & SHF_EXECINSTR);
}

static void range_include(struct address_range *range, uint64_t start, uint64_t end) {
    if (!range->end || start < range->start) range->start = start;
    if (end > range->end) range->end = end;
}

/* The offset of the displacement of an operand that is relative to the instruction; 0 if it has none, as a direct jump.
 * Only an immediate can follow it, and the ModRM byte comes just before. */
static unsigned displacement_offset(const struct instruction *instruction, const uint8_t *bytes) {
    static const unsigned immediates[] = {4, 2, 1, 0};
    uint32_t distance = (uint32_t)(instruction->target - instruction->address - instruction->length);
    for (size_t i = 0; instruction->target && i < ARRAY_LEN(immediates); i++) {
        if (instruction->length < immediates[i] + sizeof distance + 2) continue;
        unsigned offset = instruction->length - immediates[i] - (unsigned)sizeof distance;
        if ((bytes[offset - 1] & 0xc7) == 0x05 && memcmp(bytes + offset, &distance, sizeof distance) == 0)
            return offset;
    }
    return 0;
}

/* Where the constants from that address on stop being distances to code. That may be past a table's true end. */
static uint64_t jump_table_end(const struct search *search, uint64_t table) {
    const struct elf_section *section = elf_section_at(search->file, table);
    uint64_t end = table;
    if (!section || (section->flags & (SHF_WRITE | SHF_EXECINSTR))) return end;
    for (int32_t entry; elf_read(&entry, sizeof entry, section, end - section->address); end += sizeof entry)
        if (!is_code(elf_section_at(search->file, table + (uint64_t)entry))) break;
    return end;
}

/* An address that is only taken may be of a function or a jump table, and then belongs to the copy. All else, even a
 * constant among the code, is read from the original, where it is aligned. */
static bool target_moves(const struct search *search, const struct instruction *instruction, bool may_have_tables) {
    if (!text_equal(instruction->mnemonic, "lea")) return false;
    if (is_code(elf_section_at(search->file, instruction->target))) return true;
    uint64_t end = may_have_tables ? jump_table_end(search, instruction->target) : instruction->target;
    if (end > instruction->target) range_include(&search->fixups->jump_tables, instruction->target, end);
    return end > instruction->target;
}

static bool jumps_through_register(const struct instruction *instruction) {
    return instruction->class == CLASS_BRANCH && !instruction->target && !instruction->loads;
}

struct reference {
    struct instruction instruction;
    uint64_t displacement; /* its address */
};

/* For a function, or what lies between two. */
static void search_range(const struct search *search, const struct elf_section *section, uint64_t start, uint64_t end) {
    SCRATCH_ARENA(scratch);
    struct reference *references = NULL;
    size_t count = 0;
    bool may_have_tables = false;
    for (uint64_t address = start; address < end;) {
        const uint8_t *bytes = section->bytes + (address - section->address);
        struct instruction instruction;
        if (!instruction_decode(&instruction, bytes, end - address, address)) {
            address++;
            continue;
        }
        unsigned offset = displacement_offset(&instruction, bytes);
        if (offset) *ARENA_PUSH(&scratch, references, count) = (struct reference){instruction, address + offset};
        may_have_tables |= jumps_through_register(&instruction);
        address += instruction.length;
    }
    struct fixups *fixups = search->fixups;
    for (size_t i = 0; i < count; i++)
        if (!target_moves(search, &references[i].instruction, may_have_tables))
            *ARENA_PUSH(search->arena, fixups->displacements, fixups->count) = (uint32_t)references[i].displacement;
}

/* Decoding starts afresh at each function, so that padding before it cannot lead it astray. */
static void search_section(const struct search *search, const struct image *image, const struct elf_section *section) {
    size_t count = 0;
    const struct code_function *functions = image_functions(image, &count);
    uint64_t at = section->address, end = section->address + section->size;
    for (size_t i = 0; i < count; i++) {
        if (functions[i].start <= at || functions[i].start >= end) continue;
        search_range(search, section, at, functions[i].start);
        at = functions[i].start;
    }
    search_range(search, section, at, end);
}

static bool check_size(const struct fixups *fixups, struct error *err) {
    const struct address_range *ranges[] = {&fixups->code, &fixups->jump_tables};
    for (size_t i = 0; i < ARRAY_LEN(ranges); i++)
        if (ranges[i]->end - ranges[i]->start > MOST_MEGABYTES << 20 || ranges[i]->end > INT32_MAX)
            return fail(err, ERR_FAILED, "it has over %d MiB of code", MOST_MEGABYTES);
    return true;
}

bool fixups_of_file(struct arena *arena, struct fixups *fixups, const struct elf_file *file, struct error *err) {
    SCRATCH_ARENA(scratch);
    const struct elf_section *sections = file->sections;
    *fixups = (struct fixups){0};
    if (instructions_absent()) return fail(err, ERR_FAILED, "%s", instructions_absent());
    for (const struct elf_section *section = sections; section < sections + file->section_count; section++) {
        if (!is_code(section)) continue;
        if (section->address > INT32_MAX) return fail(err, ERR_FAILED, "its code lies beyond 2 GiB");
        range_include(&fixups->code, section->address, section->address + section->size);
    }
    if (!fixups->code.end) return fail(err, ERR_FAILED, "its file has no section of code");
    if (!check_size(fixups, err)) return false;
    const struct image *image = image_of_file(&scratch, file);
    for (const struct elf_section *section = sections; section < sections + file->section_count; section++)
        if (is_code(section)) search_section(&(struct search){arena, file, fixups}, image, section);
    return check_size(fixups, err);
}

bool fixups_find(struct arena *arena, struct fixups *fixups, const char *path, struct error *err) {
    SCRATCH_ARENA(scratch);
    struct elf_file file;
    return elf_file_open(&scratch, &file, path, err) && fixups_of_file(arena, fixups, &file, err);
}
