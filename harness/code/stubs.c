#include "harness/code/stubs.h"

enum { STUB_SIZE = 16, SHORT_STUB_SIZE = 8 };

bool section_holds_stubs(const struct elf_section *section) {
    return (section->flags & SHF_EXECINSTR) &&
           (text_equal(section->name, ".plt") || text_starts(section->name, ".plt.") ||
            text_equal(section->name, ".iplt"));
}

/* "jmp *slot(%rip)", after whatever the linker puts before it: endbr64, a prefix, or the stub's number. */
static const struct elf_relocation *slot_of_x86(const struct elf_file *file, const struct elf_section *section,
                                                uint64_t at, uint64_t size) {
    uint8_t jump[6];
    int32_t distance = 0;
    for (uint64_t end = at + size; at + sizeof jump <= end && elf_read(jump, sizeof jump, section, at); at++) {
        if (jump[0] != 0xff || jump[1] != 0x25) continue;
        memcpy(&distance, jump + 2, sizeof distance);
        const struct elf_relocation *slot =
            elf_relocation_at(file, section->address + at + sizeof jump + (uint64_t)distance);
        if (slot) return slot;
    }
    return NULL;
}

/* "adrp x16, page" and "ldr x17, [x16, offset]". */
static const struct elf_relocation *slot_of_arm(const struct elf_file *file, const struct elf_section *section,
                                                uint64_t at) {
    uint32_t words[2];
    if (!elf_read(words, sizeof words, section, at) || (words[0] & 0x9f00001f) != 0x90000010 ||
        (words[1] & 0xffc003ff) != 0xf9400211)
        return NULL;
    uint64_t pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3), offset = words[1] >> 10 & 0xfff;
    if (pages >> 20) pages -= 1 << 21;
    return elf_relocation_at(file, (((section->address + at) >> 12) + pages) * 4096 + 8 * offset);
}

struct stub *stubs_find(struct arena *arena, const struct elf_file *file, size_t *count) {
    struct stub *stubs = NULL;
    bool is_arm = file->header.e_machine == EM_AARCH64;
    *count = 0;
    for (const struct elf_section *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (!section->bytes || !section_holds_stubs(section)) continue;
        uint64_t size = section->entry_size == SHORT_STUB_SIZE ? SHORT_STUB_SIZE : STUB_SIZE;
        for (uint64_t at = 0; at + size <= section->size; at += is_arm ? 4 : size) {
            const struct elf_relocation *slot =
                is_arm ? slot_of_arm(file, section, at) : slot_of_x86(file, section, at, size);
            if (slot)
                *ARENA_PUSH(arena, stubs, *count) =
                    (struct stub){section->address + at, section->address + at + size, slot};
        }
    }
    return stubs;
}
