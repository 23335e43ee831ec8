#include "harness/code/image.h"

#include "harness/code/stubs.h"
#include "harness/code/unwind.h"

#include <stdlib.h>

struct image {
    struct elf_file file;
    struct code_function *functions;
    size_t count;
};

/* What one symbol, unwind entry or stub says of a function. Its end is its start if the size is unknown. */
struct claim {
    struct code_function function;
    const struct elf_symbol *symbol;
};

struct claims {
    struct claim *items;
    size_t count;
};

static bool is_code(const struct elf_file *file, const struct elf_symbol *symbol) {
    bool is_function = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
                       (symbol->type == STT_NOTYPE && symbol->binding != STB_LOCAL);
    return is_function && *symbol->name && symbol->section && symbol->section < file->section_count &&
           (file->sections[symbol->section].flags & SHF_EXECINSTR);
}

static void add_claim(struct arena *arena, struct claims *claims, const struct elf_file *file, struct claim claim) {
    const struct elf_section *section = elf_section_at(file, claim.function.start);
    if (!section || !section->bytes || !(section->flags & SHF_EXECINSTR) ||
        section->address > UINT64_MAX - section->size || section_holds_stubs(section) != claim.function.is_stub)
        return;
    uint64_t limit = section->address + section->size;
    if (claim.function.end > limit || claim.function.end < claim.function.start) claim.function.end = limit;
    *ARENA_PUSH(arena, claims->items, claims->count) = claim;
}

static struct claims gather_claims(struct arena *arena, const struct elf_file *file) {
    struct claims claims = {0};
    struct unwind_table unwind = unwind_read(arena, file);
    size_t stub_count = 0;
    const struct stub *stubs = stubs_find(arena, file, &stub_count);
    for (const struct elf_symbol *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++)
        if (is_code(file, symbol))
            add_claim(arena, &claims, file,
                      (struct claim){{symbol->name, symbol->value, symbol->value + symbol->size, false}, symbol});
    for (size_t i = 0; i < unwind.count; i++)
        add_claim(arena, &claims, file,
                  (struct claim){{NULL, unwind.entries[i].start, unwind.entries[i].end, false}, NULL});
    for (size_t i = 0; i < stub_count; i++) {
        const struct elf_symbol *target = stubs[i].slot->symbol;
        add_claim(arena, &claims, file,
                  (struct claim){{target ? target->name : NULL, stubs[i].start, stubs[i].end, true}, NULL});
    }
    return claims;
}

/* Lower for the name that a programmer would write: "free", and not "cfree" or "__libc_free". */
static uint64_t obscurity(const struct elf_symbol *symbol) {
    if (!symbol) return UINT64_MAX;
    uint64_t rank = symbol->is_exported ? symbol->is_old_version : 2 + (symbol->binding == STB_LOCAL);
    return rank << 48 | (uint64_t)strspn(symbol->name, "_") << 24 | strlen(symbol->name);
}

static int by_start_and_name(const void *left, const void *right) {
    const struct claim *a = left, *b = right;
    if (a->function.start != b->function.start) return a->function.start < b->function.start ? -1 : 1;
    uint64_t first = obscurity(a->symbol), second = obscurity(b->symbol);
    if (first != second) return first < second ? -1 : 1;
    return a->symbol ? strcmp(a->symbol->name, b->symbol->name) : 0;
}

/* A label or an unwind entry inside a function is part of it. A symbol with a size takes over from where it starts. */
static void merge_claim(struct image *image, const struct claim *claim) {
    struct code_function next = claim->function, *last = &image->functions[image->count ? image->count - 1 : 0];
    if (image->count &&
        (next.start == last->start || (next.start < last->end && !(claim->symbol && claim->symbol->size)))) {
        if (next.end > last->end) last->end = next.end;
        return;
    }
    if (image->count && next.start < last->end) {
        if (last->end > next.end) next.end = last->end;
        last->end = next.start;
    }
    image->functions[image->count++] = next;
}

/* A function of unknown size lasts until the next. A stub without a symbol leads through the resolver of an ifunc. */
static void complete(struct image *image) {
    size_t stub_count = 0;
    SCRATCH_ARENA(arena);
    const struct stub *stubs = stubs_find(&arena, &image->file, &stub_count);
    for (struct code_function *function = image->functions; function < image->functions + image->count; function++) {
        const struct elf_section *section =
            function->end == function->start ? elf_section_at(&image->file, function->start) : NULL;
        if (!section) continue;
        function->end = section->address + section->size;
        if (function + 1 < image->functions + image->count && function[1].start < function->end)
            function->end = function[1].start;
    }
    for (size_t i = 0; i < stub_count; i++) {
        const struct code_function *stub = image_function_at(image, stubs[i].start),
                                   *resolver = image_function_at(image, (uint64_t)stubs[i].slot->addend);
        if (stub && stub->is_stub && !stubs[i].slot->symbol && resolver)
            image->functions[stub - image->functions].name = resolver->name;
    }
}

struct image *image_of_file(struct arena *arena, const struct elf_file *file) {
    SCRATCH_ARENA(scratch);
    struct image *image = arena_alloc(arena, 1, sizeof *image);
    struct claims claims = gather_claims(&scratch, file);
    image->file = *file;
    image->functions = arena_alloc(arena, claims.count, sizeof *image->functions);
    if (claims.count) qsort(claims.items, claims.count, sizeof *claims.items, by_start_and_name);
    for (size_t i = 0; i < claims.count; i++) merge_claim(image, &claims.items[i]);
    complete(image);
    return image;
}

bool image_open(struct arena *arena, struct image **image, const char *path, struct error *err) {
    struct elf_file file;
    if (!elf_file_open(arena, &file, path, err)) return false;
    *image = image_of_file(arena, &file);
    return true;
}

const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *available) {
    return elf_file_bytes(&image->file, address, available);
}

const struct code_function *image_functions(const struct image *image, size_t *count) {
    *count = image->count;
    return image->functions;
}

const struct code_function *image_function_at(const struct image *image, uint64_t address) {
    for (size_t low = 0, high = image->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (address < image->functions[middle].start)
            high = middle;
        else if (address >= image->functions[middle].end)
            low = middle + 1;
        else
            return &image->functions[middle];
    }
    return NULL;
}

const struct code_function *image_function_named(const struct image *image, const char *name) {
    const struct elf_file *file = &image->file;
    const struct elf_symbol *best = NULL;
    for (const struct elf_symbol *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++)
        if (text_equal(symbol->name, name) && is_code(file, symbol) && obscurity(symbol) < obscurity(best))
            best = symbol;
    const struct code_function *function = best ? image_function_at(image, best->value) : NULL;
    return function && !function->is_stub ? function : NULL;
}

const char *image_slot_symbol(const struct image *image, uint64_t address) {
    const struct elf_relocation *relocation = elf_relocation_at(&image->file, address);
    return relocation && relocation->symbol ? relocation->symbol->name : NULL;
}
