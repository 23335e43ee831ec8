#include "harness/code/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whoever reads a name many times must not be held up by one without an end. */
enum { LONGEST_STRING = 1 << 16 };

const char *elf_string(const struct elf_file *file, size_t section, uint64_t offset) {
    const struct elf_section *table = section < file->section_count ? &file->sections[section] : NULL;
    if (!table || !table->bytes || offset >= table->size) return "";
    uint64_t room = table->size - offset;
    const char *text = (const char *)table->bytes + offset;
    return memchr(text, '\0', room < LONGEST_STRING ? room : LONGEST_STRING) ? text : "";
}

static Elf64_Shdr section_header(const struct elf_file *file, size_t index) {
    Elf64_Shdr header;
    memcpy(&header, file->data + file->header.e_shoff + index * sizeof header, sizeof header);
    return header;
}

bool elf_file_parse(struct arena *arena, struct elf_file *file, const void *data, size_t length) {
    *file = (struct elf_file){.data = data, .length = length};
    if (length < sizeof file->header || memcmp(data, ELFMAG, SELFMAG) != 0 || file->data[EI_CLASS] != ELFCLASS64)
        return false;
    memcpy(&file->header, data, sizeof file->header);
    if (!elf_fits(file->header.e_shoff, (uint64_t)file->header.e_shnum * sizeof(Elf64_Shdr), length)) return false;
    file->section_count = file->header.e_shnum;
    file->sections = arena_alloc(arena, file->section_count, sizeof *file->sections);
    uint64_t taken = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        Elf64_Shdr raw = section_header(file, i);
        file->sections[i] = (struct elf_section){"",          raw.sh_type, raw.sh_link,    raw.sh_flags,
                                                 raw.sh_addr, raw.sh_size, raw.sh_entsize, NULL};
        if (raw.sh_type == SHT_NOBITS) continue;
        /* Sections do not overlap. If they could, each of 65,535 could have the whole file read again. */
        if (!elf_fits(raw.sh_offset, raw.sh_size, length) || !elf_fits(taken, raw.sh_size, length)) return false;
        taken += raw.sh_size;
        file->sections[i].bytes = file->data + raw.sh_offset;
    }
    for (size_t i = 0; i < file->section_count; i++)
        file->sections[i].name = elf_string(file, file->header.e_shstrndx, section_header(file, i).sh_name);
    return true;
}

struct mapped_file {
    void *data;
    size_t length;
};

static void unmap(void *object) {
    const struct mapped_file *mapped = object;
    munmap(mapped->data, mapped->length);
}

/* An empty file, or what is no file, gives no bytes. */
static bool map_file(struct arena *arena, struct mapped_file *mapped, const char *path) {
    struct stat info;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return false;
    bool ok = fstat(fd, &info) == 0;
    if (ok && S_ISREG(info.st_mode) && info.st_size > 0) {
        *mapped =
            (struct mapped_file){mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0), (size_t)info.st_size};
        ok = mapped->data != MAP_FAILED;
        if (ok) arena_own(arena, mapped, unmap);
    }
    int reason = errno;
    close(fd);
    errno = reason;
    return ok;
}

bool elf_file_open(struct arena *arena, struct elf_file *file, const char *path, struct error *err) {
    struct mapped_file *mapped = arena_alloc(arena, 1, sizeof *mapped);
    if (!map_file(arena, mapped, path))
        return fail(err, error_kind_of_errno(ERR_FAILED), "cannot read %s: %s", path, strerror(errno));
    if (!elf_file_parse(arena, file, mapped->data, mapped->length))
        return fail(err, ERR_FAILED, "%s is not a 64-bit ELF file", path);
    elf_file_read_tables(arena, file);
    return true;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t *available) {
    for (const Elf64_Phdr *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
        uint64_t offset = address - segment->p_vaddr;
        if (segment->p_type != PT_LOAD || address < segment->p_vaddr || offset >= segment->p_filesz ||
            !elf_fits(segment->p_offset, segment->p_filesz, file->length))
            continue;
        *available = segment->p_filesz - offset;
        return file->data + segment->p_offset + offset;
    }
    *available = 0;
    return NULL;
}

const struct elf_section *elf_section_at(const struct elf_file *file, uint64_t address) {
    for (const struct elf_section *section = file->sections; section < file->sections + file->section_count; section++)
        if ((section->flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC && address >= section->address &&
            address - section->address < section->size)
            return section;
    return NULL;
}
