#include "harness/measure/dataset.h"

#include "base/file.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_LENGTH = sizeof MAGIC - 1, LONGEST_HEADER = 65536 };

/* The header is a Python dict. This gives the text of one value, between its opening and closing characters. */
static const char *header_value(struct arena *arena, const char *header, const char *key, const char *closers) {
    const char *value = strstr(header, arena_printf(arena, "'%s':", key));
    if (!value) return "";
    value += strlen(key) + 3;
    value += strspn(value, " '(");
    return text_until(arena, value, closers);
}

/* NumPy has no bfloat16 or float8: ml_dtypes saves most of them as opaque bytes, and others view them as unsigned. */
static bool type_matches(struct arena *arena, const struct dtype *type, const char *descr) {
    static const char *const letters[] = {
        [DTYPE_INT] = "i",  [DTYPE_UINT] = "u",    [DTYPE_FLOAT] = "f", [DTYPE_BFLOAT] = "Vu",
        [DTYPE_BOOL] = "b", [DTYPE_E4M3FN] = "Vu", [DTYPE_E5M2] = "Vuf"};
    return strlen(descr) >= 3 && strchr("<|=", descr[0]) && strchr(letters[type->class], descr[1]) &&
           text_equal(descr + 2, arena_printf(arena, "%zu", type->size));
}

static bool check_header(struct arena *arena, const struct arg *arg, const char *header, struct error *err) {
    const char *descr = header_value(arena, header, "descr", "'");
    struct strings sizes = strings_split(arena, header_value(arena, header, "shape", ")"), ", "), wanted = {0};
    if (!type_matches(arena, arg->type, descr))
        return fail(err, ERR_FAILED, "it holds \"%s\", but %s is little-endian %s", descr, arg->name, arg->type->name);
    if (sizes.count > 1 && !text_equal(header_value(arena, header, "fortran_order", ",} "), "False")) {
        error_set(err, ERR_FAILED, "it is in Fortran order");
        return fail_hint(err, "save numpy.ascontiguousarray(array)");
    }
    for (size_t i = 0; i < arg->rank; i++) strings_printf(arena, &wanted, "%jd", (intmax_t)arg->shape[i]);
    const char *theirs = strings_join(arena, sizes, ", "), *ours = strings_join(arena, wanted, ", ");
    if (sizes.count <= 1 || arg->rank <= 1 || text_equal(theirs, ours))
        return true; /* flat fits any shape of its size */
    return fail(err, ERR_FAILED, "its shape is [%s], but that of %s is [%s]", theirs, arg->name, ours);
}

static bool skip_header(struct arena *arena, size_t *offset, const struct arg *arg, const char *data, size_t length,
                        struct error *err) {
    uint32_t header_length = 0;
    size_t width = data[MAGIC_LENGTH] == 1 ? 2 : 4, start = MAGIC_LENGTH + 2 + width;
    if (length >= start) memcpy(&header_length, data + start - width, width);
    if (length < start || header_length > length - start) return fail(err, ERR_FAILED, "its header is cut short");
    *offset = start + header_length;
    return check_header(arena, arg, text_clean(arena, arena_strndup(arena, data + start, header_length)), err);
}

bool array_file_locate(struct arena *arena, size_t *offset, const struct arg *arg, const char *data, size_t length,
                       struct error *err) {
    *offset = 0;
    if (length > MAGIC_LENGTH && memcmp(data, MAGIC, MAGIC_LENGTH) == 0 &&
        !skip_header(arena, offset, arg, data, length, err))
        return false;
    if (length - *offset == arg_bytes(arg)) return true;
    return fail(err, ERR_FAILED, "it has %zu bytes of data, but %s is %zu %s, which take %zu", length - *offset,
                arg->name, arg->count, arg->type->name, arg_bytes(arg));
}

bool array_file_read(struct arena *arena, void **elements, const struct arg *arg, const char *path, struct error *err) {
    char *data = NULL;
    size_t length = 0, offset = 0;
    /* Reading grows its buffer by doubling. */
    if (!memory_check(2 * arg_bytes(arg), arg->name, err)) return false;
    if (!file_read(arena, &data, &length, path, 8 * arg_bytes(arg) + LONGEST_HEADER, err))
        return fail(err, err->kind, "data for %s: %s", arg->name, err->cause) || fail_one_case(err);
    if (!array_file_locate(arena, &offset, arg, data, length, err)) return fail_context(err, "reading %s", path);
    *elements = memmove(data, data + offset, length - offset);
    return true;
}
