/* Matrix Market and .tns files. What is read lies within its sizes, can be packed, and reads the same once written. */
#include "harness/tensor/entries.h"
#include "tests/fuzz/fuzz.h"

static bool read_entries(struct coo_tensor *entries, const char *data, size_t length, struct error *err) {
    FILE *file = checked(fmemopen((char *)data, length, "r"));
    bool ok = entries_read(entries, file, "t", err);
    fclose(file);
    return ok;
}

static const char *as_market(struct arena *arena, const struct coo_tensor *entries) {
    struct text text = {0};
    text_printf(&text, "%%%%MatrixMarket tensor coordinate real general\n");
    for (size_t mode = 0; mode < entries->order; mode++) text_printf(&text, "%jd ", (intmax_t)entries->sizes[mode]);
    text_printf(&text, "%zu\n", entries->count);
    for (size_t i = 0; i < entries->count; i++) {
        for (size_t mode = 0; mode < entries->order; mode++)
            text_printf(&text, "%d ", entries_at(entries, i)[mode] + 1);
        text_printf(&text, "%a\n", entries->values[i]);
    }
    return text_finish(&text, arena);
}

static void pack(struct arena *arena, const struct coo_tensor *entries, const char *name, size_t distinct) {
    struct tensor_format format;
    struct packed_array arrays[MOST_PACKED_ARRAYS];
    struct error err;
    size_t count = 0;
    require_ok(format_parse(arena, &format, name, entries->order, &err), &err);
    require_ok(format_pack(arena, arrays, &count, &format, entries, dtype_find("float64"), &err), &err);
    require(arrays[count - 1].count == (distinct ? distinct : 1));
}

bool fuzz_tensor(struct arena *arena, const char *data, size_t length) {
    struct coo_tensor entries, again;
    struct error err = {0};
    if (!read_entries(&entries, data, length, &err)) return fuzz_refused(&err, ERR_FAILED);
    const char *text = as_market(arena, &entries);
    require_ok(read_entries(&again, text, strlen(text), &err), &err);
    require_same(text, as_market(arena, &again));
    struct coo_tensor sorted = entries_sorted(&entries, NULL);
    pack(arena, &entries, "csf", sorted.count);
    pack(arena, &entries, "coo", sorted.count);
    entries_free(&entries);
    entries_free(&again);
    entries_free(&sorted);
    return true;
}
