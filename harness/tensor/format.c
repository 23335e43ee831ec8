#include "harness/tensor/entries.h"

#include <ctype.h>
#include <stdlib.h>

static const char *letters_of(struct arena *arena, const char *name, size_t order) {
    static const char *const matrices[][2] = {{"csr", "ds"}, {"csc", "ds:1,0"}, {"dcsr", "ss"}, {"dcsc", "ss:1,0"}};
    if (text_equal(name, "dense")) return arena_strndup(arena, "dddddddd", order);
    if (text_equal(name, "coo") && order > 1) return arena_printf(arena, "u%.*sq", (int)order - 2, "cccccc");
    if (text_equal(name, "coo") || text_equal(name, "csf")) return arena_strndup(arena, "ssssssss", order);
    return TEXT_LOOK_UP(matrices, name, name);
}

static bool read_modes(struct arena *arena, struct tensor_format *format, const char *text, size_t order) {
    struct strings modes = strings_split(arena, text, ":, ");
    unsigned seen = 0;
    for (size_t i = 0; i < order; i++) {
        const char *mode = modes.count == order ? modes.items[i] : "";
        format->modes[i] = !*text                                               ? i
                           : strlen(mode) == 1 && isdigit((unsigned char)*mode) ? (size_t)(*mode - '0')
                                                                                : order;
        seen |= 1U << format->modes[i];
    }
    return seen == (1U << order) - 1;
}

bool format_parse(struct arena *arena, struct tensor_format *format, const char *text, size_t order,
                  struct error *err) {
    char *name = text_trim(arena_strdup(arena, text));
    for (char *c = name; *c; c++) *c = (char)tolower((unsigned char)*c);
    const char *letters = letters_of(arena, name, order);
    size_t length = strspn(letters, "dsuqc");
    if (letters[length] && letters[length] != ':') {
        error_set(err, ERR_INPUT, "unknown format \"%s\"", text);
        return fail_hint(err, "choose dense, csr, csc, dcsr, dcsc, coo or csf, or give TACO's letters, such as ds:1,0");
    }
    if (length != order)
        return fail(err, ERR_INPUT, "%s has %zu levels, but the tensor has %zu indices", text, length, order);
    *format = (struct tensor_format){.levels = ""};
    memcpy(format->levels, letters, order);
    for (size_t i = 0; i < order; i++)
        if (strchr("qc", letters[i]) && (!i || !strchr("uc", letters[i - 1])))
            return fail(err, ERR_INPUT, "in %s, a singleton level must follow u or c", text);
    return read_modes(arena, format, letters + order, order) ||
           fail(err, ERR_INPUT, "%s must name each mode once, counting from 0", text);
}

const char *format_text(struct arena *arena, const struct tensor_format *format) {
    struct text text = {0};
    text_printf(&text, "%s", format->levels);
    for (size_t i = 0; format->levels[i]; i++) text_printf(&text, "%c%zu", i ? ',' : ':', format->modes[i]);
    return text_finish(&text, arena);
}

bool format_is_dense(const struct tensor_format *format) {
    return !format->levels[strspn(format->levels, "d")];
}

bool format_is_plain(const struct tensor_format *format) {
    for (size_t i = 0; format->levels[i]; i++)
        if (format->modes[i] != i) return false;
    return format_is_dense(format);
}

struct packing {
    struct arena *arena;
    struct coo_tensor sorted;
    int32_t *positions; /* of each entry, in the last level so far */
    size_t width;       /* the positions that this level has */
    struct packed_array *arrays;
    size_t count;
};

static void *add_array(struct packing *packing, const char *suffix, const struct dtype *type, size_t count) {
    struct packed_array *array = &packing->arrays[packing->count++];
    *array = (struct packed_array){suffix, type, arena_alloc(packing->arena, count + 1, type->size), count ? count : 1};
    return array->elements;
}

static int32_t *add_indices(struct packing *packing, const char *name, size_t level, size_t count) {
    return add_array(packing, arena_printf(packing->arena, ".%s%zu", name, level), dtype_find("int32"), count);
}

/* Entries share a position while they agree in their first `depth` coordinates. */
static void compress(struct packing *packing, size_t level, size_t depth) {
    const struct coo_tensor *sorted = &packing->sorted;
    int32_t *pos = add_indices(packing, "pos", level, packing->width + 1), used = 0;
    for (size_t i = 0; i < sorted->count; i++) {
        bool is_new = !i || memcmp(entries_at(sorted, i - 1), entries_at(sorted, i), depth * sizeof(int32_t)) != 0;
        pos[packing->positions[i] + 1] += is_new;
        used += is_new;
        packing->positions[i] = used - 1;
    }
    for (size_t i = 0; i < packing->width; i++) pos[i + 1] += pos[i];
    packing->width = (size_t)used;
}

static bool pack_level(struct packing *packing, const char *levels, size_t level, struct error *err) {
    const struct coo_tensor *sorted = &packing->sorted;
    if (levels[level] == 'd') {
        int32_t size = (int32_t)sorted->sizes[level];
        packing->width *= (size_t)size;
        if (packing->width > MOST_ENTRIES)
            return fail(err, ERR_FAILED, "its dense levels have more than %zu places", MOST_ENTRIES);
        for (size_t i = 0; i < sorted->count; i++)
            packing->positions[i] = packing->positions[i] * size + entries_at(sorted, i)[level];
        return true;
    }
    if (strchr("su", levels[level])) compress(packing, level, level + 1 + strspn(levels + level + 1, "qc"));
    int32_t *crd = add_indices(packing, "crd", level, packing->width);
    for (size_t i = 0; i < sorted->count; i++) crd[packing->positions[i]] = entries_at(sorted, i)[level];
    return true;
}

bool format_pack(struct arena *arena, struct packed_array *arrays, size_t *count, const struct tensor_format *format,
                 const struct coo_tensor *entries, const struct dtype *type, struct error *err) {
    struct packing packing = {arena, entries_sorted(entries, format->modes), .width = 1, .arrays = arrays};
    bool ok = true;
    packing.positions = checked(calloc(packing.sorted.count + 1, sizeof *packing.positions));
    for (size_t level = 0; ok && format->levels[level]; level++) ok = pack_level(&packing, format->levels, level, err);
    void *values = ok ? add_array(&packing, "", type, packing.width) : NULL;
    for (size_t i = 0; ok && i < packing.sorted.count; i++)
        dtype_store(type, values, (size_t)packing.positions[i], packing.sorted.values[i]);
    *count = packing.count;
    free(packing.positions);
    entries_free(&packing.sorted);
    return ok;
}
