#include "harness/kinds/tvm/signature.h"

static bool accept(const char **at, const char *token) {
    if (!text_starts(*at, token)) return false;
    *at += strlen(token);
    return true;
}

static bool parse_word(struct arena *arena, const char **word, const char **at) {
    size_t length = identifier_length(*at);
    *word = arena_strndup(arena, *at, length);
    *at += length;
    return length > 0;
}

/* From TVMScript to the expressions of a suite file: conversions between integer types go, and T.max becomes max. */
static const char *plain_size(struct arena *arena, const char *size) {
    static const char *const spellings[][2] = {
        {"T.int64(", "("},           {"T.int32(", "("},  {"T.Cast(\"int64\", ", "("},
        {"T.Cast(\"int32\", ", "("}, {"T.max(", "max("}, {"T.min(", "min("},
    };
    for (size_t i = 0; i < ARRAY_LEN(spellings); i++)
        size = text_replace(arena, size, spellings[i][0], spellings[i][1]);
    size_t digits = *size == '(' ? strspn(size + 1, "0123456789") : 0;
    return digits && text_equal(size + 1 + digits, ")") ? arena_strndup(arena, size + 1, digits) : size;
}

/* Up to and including the bracket that closes the list. A tuple of one size ends with a comma. */
static bool parse_shape(struct arena *arena, struct strings *shape, const char **at, char close) {
    size_t depth = 0;
    *shape = (struct strings){0};
    for (const char *end = *at; *end; end++) {
        if (!depth && (*end == ',' || *end == close)) {
            const char *size = text_trim(arena_strndup(arena, *at, (size_t)(end - *at)));
            if (*size) strings_push(arena, shape, plain_size(arena, size));
            *at = end + 1;
            if (*end == close) return true;
            if (!*size) return false;
        } else if (*end == '(') {
            depth++;
        } else if (*end == '[' || *end == ':' || (*end == ')' && !depth--)) {
            return false;
        }
    }
    return false;
}

static bool parse_type(struct arena *arena, struct tvm_parameter *parameter, const char **at) {
    *parameter = (struct tvm_parameter){.is_tensor = accept(at, "Tensor([")};
    if (!parameter->is_tensor) return parse_word(arena, &parameter->type, at);
    return parse_shape(arena, &parameter->shape, at, ']') && accept(at, ", ") &&
           parse_word(arena, &parameter->type, at) && accept(at, ")");
}

/* A name is not quoted and may hold anything, so it ends at the first colon that a whole type follows. */
static bool parse_parameter(struct arena *arena, struct tvm_parameter *parameter, const char **at) {
    for (const char *colon = strchr(*at, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *end = colon;
        if (!accept(&end, ": ") || !parse_type(arena, parameter, &end)) continue;
        if (!text_starts(end, ", ") && !text_equal(end, ")")) continue;
        parameter->name = arena_strndup(arena, *at, (size_t)(colon - *at));
        *at = end;
        return true;
    }
    return false;
}

bool tvm_signature_parse(struct arena *arena, struct tvm_signature *signature, const char *text) {
    *signature = (struct tvm_signature){.name = text_until(arena, text, "(")};
    const char *at = text + strlen(signature->name);
    if (at == text || !accept(&at, "(")) return false;
    if (text_equal(at, ")")) return true;
    do {
        if (!parse_parameter(arena, ARENA_PUSH(arena, signature->parameters, signature->count), &at)) return false;
    } while (accept(&at, ", "));
    return true;
}

bool tvm_annotation_parse(struct arena *arena, struct tvm_parameter *parameter, const char *text) {
    parameter->is_tensor = true;
    return accept(&text, "R.Tensor((") && parse_shape(arena, &parameter->shape, &text, ')') &&
           accept(&text, ", dtype=\"") && parse_word(arena, &parameter->type, &text) && accept(&text, "\"");
}
