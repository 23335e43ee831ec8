/* sum     = product {("+" | "-") product}
 * product = signed {("*" | "/" | "//" | "%") signed}
 * signed  = ("-" | "+") signed | atom [("^" | "**") signed]
 * atom    = number | "(" sum ")" | "{" name "}" | name | name "(" sum {"," sum} ")" */
#include "harness/suite/scope.h"

#include "base/suggest.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { DEEPEST = 64 };

struct parser {
    const struct scope *scope;
    const char *text;
    const char *at;
    unsigned depth;
    struct error *err;
};

static const struct {
    const char *name;
    long double (*of_one)(long double);
    long double (*of_many)(long double, long double);
} functions[] = {
    {"min", NULL, fminl},    {"max", NULL, fmaxl},  {"ceil", ceill, NULL},
    {"floor", floorl, NULL}, {"sqrt", sqrtl, NULL}, {"log2", log2l, NULL},
};

static bool parse_sum(struct parser *parser, long double *value);

static bool accept(struct parser *parser, const char *token) {
    while (isspace((unsigned char)*parser->at)) parser->at++;
    if (!text_starts(parser->at, token)) return false;
    parser->at += strlen(token);
    return true;
}

static bool fail_expecting(struct parser *parser, const char *what) {
    if (!*parser->at) return fail(parser->err, ERR_INPUT, "expected %s at the end of \"%s\"", what, parser->text);
    return fail(parser->err, ERR_INPUT, "expected %s before \"%.20s\" in \"%s\"", what, parser->at, parser->text);
}

static bool expect(struct parser *parser, const char *token) {
    return accept(parser, token) || fail_expecting(parser, token);
}

static bool parse_name(struct parser *parser, const char **name) {
    accept(parser, "");
    size_t length = identifier_length(parser->at);
    *name = arena_strndup(parser->scope->arena, parser->at, length);
    parser->at += length;
    return length || fail_expecting(parser, "a number or a name");
}

static bool look_up(struct parser *parser, long double *value, const char *name) {
    const struct scope *scope = parser->scope;
    struct param param = scope_param(scope, name);
    *value = param.number;
    if (param.is_number) return true;
    if (param.name) return fail(parser->err, ERR_INPUT, "parameter %s is \"%s\", not a number", name, param.text);
    struct strings known = {0};
    for (size_t i = 0; i < scope->point.count; i++) strings_push(scope->arena, &known, scope->point.params[i].name);
    error_set(parser->err, ERR_INPUT, "unknown parameter \"%s\"", name);
    return suggest_hint(parser->err, name, known);
}

static bool parse_sizeof(struct parser *parser, long double *value) {
    const char *name = NULL;
    if (!parse_name(parser, &name)) return false;
    struct param param = scope_param(parser->scope, name);
    const struct dtype *type = dtype_find(param.name ? param.text : name);
    if (!type) return fail(parser->err, ERR_INPUT, "sizeof: \"%s\" names no type", name);
    *value = (long double)type->size;
    return expect(parser, ")");
}

static bool parse_call(struct parser *parser, long double *value, const char *name) {
    if (text_equal(name, "sizeof")) return parse_sizeof(parser, value);
    struct strings known = STRINGS(parser->scope->arena, "sizeof");
    for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
        strings_push(parser->scope->arena, &known, functions[i].name);
        if (!text_equal(name, functions[i].name)) continue;
        if (!parse_sum(parser, value)) return false;
        if (functions[i].of_one) *value = functions[i].of_one(*value);
        for (long double next = 0; functions[i].of_many && accept(parser, ",");) {
            if (!parse_sum(parser, &next)) return false;
            *value = functions[i].of_many(*value, next);
        }
        return expect(parser, ")");
    }
    error_set(parser->err, ERR_INPUT, "unknown function \"%s\"", name);
    return suggest_hint(parser->err, name, known);
}

static bool parse_atom(struct parser *parser, long double *value) {
    const char *name = NULL;
    if (accept(parser, "(")) return parse_sum(parser, value) && expect(parser, ")");
    if (accept(parser, "{")) return parse_name(parser, &name) && look_up(parser, value, name) && expect(parser, "}");
    if (isdigit((unsigned char)parser->at[parser->at[0] == '.'])) {
        char *end = NULL;
        *value = strtold(parser->at, &end);
        parser->at = end;
        return true;
    }
    if (!parse_name(parser, &name)) return false;
    return accept(parser, "(") ? parse_call(parser, value, name) : look_up(parser, value, name);
}

static bool parse_signed(struct parser *parser, long double *value) {
    if (++parser->depth > DEEPEST) return fail(parser->err, ERR_INPUT, "nested more than %d deep", DEEPEST);
    bool negative = accept(parser, "-");
    if (negative || accept(parser, "+")) {
        if (!parse_signed(parser, value)) return false;
        if (negative) *value = -*value;
    } else {
        long double exponent = 1;
        if (!parse_atom(parser, value)) return false;
        if ((accept(parser, "^") || accept(parser, "**")) && !parse_signed(parser, &exponent)) return false;
        *value = powl(*value, exponent);
    }
    parser->depth--;
    return isfinite(*value) || fail(parser->err, ERR_INPUT, "\"%s\" has no finite value", parser->text);
}

static bool parse_product(struct parser *parser, long double *value) {
    if (!parse_signed(parser, value)) return false;
    for (;;) {
        bool whole = accept(parser, "//");
        if (!whole && !accept(parser, "*") && !accept(parser, "/") && !accept(parser, "%")) return true;
        char operation = parser->at[-1];
        long double right = 0;
        if (!parse_signed(parser, &right)) return false;
        if (operation != '*' && right == 0) return fail(parser->err, ERR_INPUT, "\"%s\" divides by zero", parser->text);
        if (operation == '*') *value *= right;
        if (operation == '%') *value -= right * floorl(*value / right);
        if (operation == '/') *value = whole ? floorl(*value / right) : *value / right;
    }
}

static bool parse_sum(struct parser *parser, long double *value) {
    if (!parse_product(parser, value)) return false;
    while (accept(parser, "+") || accept(parser, "-")) {
        bool minus = parser->at[-1] == '-';
        long double right = 0;
        if (!parse_product(parser, &right)) return false;
        *value += minus ? -right : right;
    }
    return isfinite(*value) || fail(parser->err, ERR_INPUT, "\"%s\" has no finite value", parser->text);
}

bool expression_evaluate(const struct scope *scope, long double *result, const char *text, struct error *err) {
    struct parser parser = {scope, text, text, 0, err};
    if (!parse_sum(&parser, result)) return false;
    return !*parser.at || fail_expecting(&parser, "an operator");
}
