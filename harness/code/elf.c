#include "harness/code/elf.h"

#include "base/file.h"

#include <elf.h>

static bool fits(uint64_t offset, uint64_t size, size_t length) {
    return offset <= length && size <= length - offset;
}

/* The strings of the dynamic section, but for search paths, and with needed libraries by name alone. */
static struct digest digest_names(struct arena *arena, const char *table, size_t size) {
    struct strings names = {0};
    for (size_t at = 0; at < size; at += strnlen(table + at, size - at) + 1) {
        const char *name = arena_strndup(arena, table + at, size - at < 4096 ? size - at : 4096);
        if (!strchr(name, '/') || strstr(path_name(name), ".so")) strings_push(arena, &names, path_name(name));
    }
    return hash_strings(names);
}

/* Addresses are left out: a longer search path moves whole sections, and code that refers to them shows it. */
static void add_section(struct arena *arena, struct strings *parts, const Elf64_Shdr *section, const char *data) {
    const char *content = data + section->sh_offset;
    struct digest digest = {""};
    if (section->sh_type == SHT_STRTAB)
        digest = digest_names(arena, content, section->sh_size);
    else if (section->sh_type != SHT_NOBITS)
        digest = hash_bytes(content, section->sh_size);
    uint64_t size = section->sh_type == SHT_NOBITS ? section->sh_size : 0;
    strings_push(arena, parts, arena_printf(arena, "%s+%ju", digest.hex, (uintmax_t)size));
}

static bool matters(const Elf64_Shdr *section) {
    return (section->sh_flags & SHF_ALLOC) && section->sh_type != SHT_NOTE && section->sh_type != SHT_DYNAMIC &&
           section->sh_type != SHT_GNU_verneed;
}

static const char *section_name(struct arena *arena, const Elf64_Ehdr *header, const Elf64_Shdr *section,
                                const char *data, size_t length) {
    Elf64_Shdr names;
    if (header->e_shstrndx >= header->e_shnum) return "";
    memcpy(&names, data + header->e_shoff + header->e_shstrndx * sizeof names, sizeof names);
    bool named = fits(names.sh_offset, names.sh_size, length) && section->sh_name < names.sh_size;
    size_t room = named ? names.sh_size - section->sh_name : 0;
    return named ? arena_strndup(arena, data + names.sh_offset + section->sh_name, room < 32 ? room : 32) : "";
}

/* Packers such as PyInstaller put the real program in a section of their own, which is not loaded, or after the end. */
static bool is_payload(const Elf64_Shdr *section, const char *name) {
    return section->sh_type == SHT_PROGBITS && *name && *name != '.';
}

bool elf_summarise_bytes(struct elf_summary *summary, const char *data, size_t length) {
    Elf64_Ehdr header;
    if (length < sizeof header || memcmp(data, ELFMAG, SELFMAG) != 0 || data[EI_CLASS] != ELFCLASS64) return false;
    memcpy(&header, data, sizeof header);
    bool ok = fits(header.e_shoff, (uint64_t)header.e_shnum * sizeof(Elf64_Shdr), length);
    struct arena arena = {0};
    struct strings parts = {0}, constants = {0};
    uint64_t end = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr), taken = 0;
    *summary = (struct elf_summary){0};
    for (size_t i = 0; ok && i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, data + header.e_shoff + i * sizeof section, sizeof section);
        if (section.sh_type == SHT_NOBITS) section.sh_offset = 0;
        uint64_t size = section.sh_type == SHT_NOBITS ? 0 : section.sh_size;
        /* Sections do not overlap. If they could, each of 65,535 could have the whole file hashed again. */
        ok = fits(section.sh_offset, size, length) && fits(taken, size, length);
        if (!ok) break;
        taken += size;
        const char *name = section_name(&arena, &header, &section, data, length);
        if (section.sh_offset + size > end) end = section.sh_offset + size;
        if (section.sh_flags & SHF_EXECINSTR) summary->code_size += size;
        if (!matters(&section) && !is_payload(&section, name)) continue;
        add_section(&arena, &parts, &section, data);
        if (text_starts(name, ".rodata") || text_equal(name, ".data") || !matters(&section))
            strings_push(&arena, &constants, parts.items[parts.count - 1]);
        summary->has_tables |= text_equal(name, ".data.rel.ro");
    }
    if (ok && parts.count && end < length) {
        struct digest appended = hash_bytes(data + end, length - end);
        strings_push(&arena, &parts, arena_strdup(&arena, appended.hex));
        strings_push(&arena, &constants, parts.items[parts.count - 1]);
    }
    summary->constants = hash_strings(constants);
    summary->digest = parts.count ? hash_strings(parts) : hash_bytes(data, length);
    arena_free(&arena);
    return ok;
}

bool elf_summarise(struct elf_summary *summary, const char *path, struct error *err) {
    struct arena arena = {0};
    char *data = NULL;
    size_t length = 0;
    bool ok = file_read(&arena, &data, &length, path, SIZE_MAX, err) || fail(err, ERR_FAILED, "%s", err->cause);
    if (ok && !elf_summarise_bytes(summary, data, length))
        ok = fail(err, ERR_FAILED, "%s is not a 64-bit shared library", path);
    arena_free(&arena);
    return ok;
}

bool elf_is_file(const char *path) {
    char magic[SELFMAG] = "";
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool read = fread(magic, sizeof magic, 1, file) == 1;
    fclose(file);
    return read && memcmp(magic, ELFMAG, SELFMAG) == 0;
}
