#include "harness/code/elf.h"

#include "base/file.h"
#include "base/map.h"
#include "harness/code/elf_file.h"

/* A section that is part of the code's identity. */
struct part {
    uint32_t type; /* SHT_NULL for what was appended to the file */
    const char *data;
    size_t size;
    bool is_constant;
};

static const char *name_at(struct arena *arena, struct part table, size_t at) {
    size_t room = at < table.size ? table.size - at : 0;
    return room ? arena_strndup(arena, table.data + at, room < 4096 ? room : 4096) : "";
}

/* The dynamic strings, but for search paths and `symbols`, and with needed libraries by name alone. */
static struct digest digest_names(struct arena *arena, struct part table, const struct map *symbols) {
    struct strings names = {0};
    for (size_t at = 0; at < table.size; at += strnlen(table.data + at, table.size - at) + 1) {
        const char *name = name_at(arena, table, at), *last = path_name(name);
        bool is_search_path = last != name && !text_ends(last, ".so") && !strstr(last, ".so.");
        if (!is_search_path && !map_get(symbols, name)) strings_push(arena, &names, last);
    }
    return hash_strings(names);
}

/* With each symbol's name in place of its offset in the table. Adds the names to `names`. */
static struct digest digest_symbols(struct arena *arena, struct map *names, struct part symbols, struct part table) {
    struct strings lines = {0};
    for (size_t at = 0; at + sizeof(Elf64_Sym) <= symbols.size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, symbols.data + at, sizeof symbol);
        const char *name = name_at(arena, table, symbol.st_name);
        map_add(arena, names, name);
        strings_push(arena, &lines, name);
        strings_printf(arena, &lines, "%x %x %x %jx %jx", symbol.st_info, symbol.st_other, symbol.st_shndx,
                       (uintmax_t)symbol.st_value, (uintmax_t)symbol.st_size);
    }
    return hash_strings(lines);
}

/* Addresses are left out: a longer search path moves whole sections, and code that refers to them shows it.
 * A path among the dynamic strings also moves the others: the linker even stores the symbol "f" as the last letter of
 * a folder that ends in "f". Where there is a path, offsets into those strings are therefore left out too. */
static void digest_parts(struct arena *arena, struct elf_summary *summary, const struct part *parts, size_t count) {
    struct part table = {0}, symbols = {0};
    struct strings all = {0}, constants = {0};
    struct map names = {0};
    for (size_t i = 0; i < count; i++) {
        if (parts[i].type == SHT_STRTAB) table = parts[i];
        if (parts[i].type == SHT_DYNSYM) symbols = parts[i];
    }
    bool has_path = table.size && memchr(table.data, '/', table.size);
    struct digest by_name = has_path ? digest_symbols(arena, &names, symbols, table) : (struct digest){""};
    for (const struct part *part = parts; part < parts + count; part++) {
        bool has_offsets = part->type == SHT_DYNSYM || part->type == SHT_GNU_verdef;
        struct digest digest = part->type == SHT_NOBITS   ? (struct digest){""}
                               : part->type == SHT_STRTAB ? digest_names(arena, *part, &names)
                               : has_path && has_offsets  ? by_name
                                                          : hash_bytes(part->data, part->size);
        const char *text = part->type == SHT_NULL
                               ? arena_strdup(arena, digest.hex)
                               : arena_printf(arena, "%s+%zu", digest.hex, part->type == SHT_NOBITS ? part->size : 0);
        strings_push(arena, &all, text);
        if (part->is_constant) strings_push(arena, &constants, text);
    }
    summary->digest = hash_strings(all);
    summary->constants = hash_strings(constants);
}

static bool matters(const struct elf_section *section) {
    return (section->flags & SHF_ALLOC) && section->type != SHT_NOTE && section->type != SHT_DYNAMIC &&
           section->type != SHT_GNU_verneed;
}

/* Packers such as PyInstaller put the real program in a section of their own, which is not loaded, or after the end. */
static bool is_payload(const struct elf_section *section) {
    return section->type == SHT_PROGBITS && *section->name && *section->name != '.';
}

bool elf_summarise_bytes(struct elf_summary *summary, const char *data, size_t length) {
    SCRATCH_ARENA(arena);
    struct elf_file file;
    if (!elf_file_parse(&arena, &file, data, length)) return false;
    struct part *parts = NULL;
    size_t count = 0;
    uint64_t end = file.header.e_shoff + file.section_count * sizeof(Elf64_Shdr);
    *summary = (struct elf_summary){0};
    for (const struct elf_section *section = file.sections; section < file.sections + file.section_count; section++) {
        uint64_t offset = section->bytes ? (uint64_t)(section->bytes - file.data) : 0,
                 size = section->bytes ? section->size : 0;
        if (offset + size > end) end = offset + size;
        if (section->flags & SHF_EXECINSTR) summary->code_size += size;
        if (!matters(section) && !is_payload(section)) continue;
        bool is_constant =
            text_starts(section->name, ".rodata") || text_equal(section->name, ".data") || !matters(section);
        *ARENA_PUSH(&arena, parts, count) = (struct part){section->type, data + offset, section->size, is_constant};
        summary->has_tables |= text_equal(section->name, ".data.rel.ro");
    }
    if (count && end < length)
        *ARENA_PUSH(&arena, parts, count) = (struct part){SHT_NULL, data + end, length - end, true};
    digest_parts(&arena, summary, parts, count);
    if (!count) summary->digest = hash_bytes(data, length);
    return true;
}

bool elf_summarise(struct elf_summary *summary, const char *path, struct error *err) {
    SCRATCH_ARENA(arena);
    char *data = NULL;
    size_t length = 0;
    if (!file_read(&arena, &data, &length, path, SIZE_MAX, err)) return fail_one_case(err);
    return elf_summarise_bytes(summary, data, length) ||
           fail(err, ERR_FAILED, "%s is not a 64-bit shared library", path);
}

bool elf_is_file(const char *path) {
    char magic[SELFMAG] = "";
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool read = fread(magic, sizeof magic, 1, file) == 1;
    fclose(file);
    return read && memcmp(magic, ELFMAG, SELFMAG) == 0;
}
