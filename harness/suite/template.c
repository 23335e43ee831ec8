#include "harness/suite/template.h"

#include "base/suggest.h"
#include "harness/suite/scope.h"

#include <stdlib.h>

/* The length of "{name}" at the start of `text`, or 0. */
static size_t placeholder_length(const char *text) {
    size_t length = *text == '{' ? identifier_length(text + 1) : 0;
    return length && text[length + 1] == '}' ? length + 2 : 0;
}

static const char *look_up(const struct scope *scope, const char *name) {
    if (text_equal(name, "repo")) return MARK_REPO;
    if (text_equal(name, "commit")) return MARK_COMMIT;
    if (text_equal(name, "suite")) return scope->suite->folder;
    if (!scope->kernel) return NULL;
    if (text_equal(name, "out")) return MARK_OUT;
    if (text_equal(name, "kernel")) return scope->kernel_name;
    return scope_param(scope, name).text;
}

static bool fail_unknown(const struct scope *scope, const char *name, struct error *err) {
    struct strings known = STRINGS(scope->arena, "repo", "commit", "suite");
    if (scope->kernel) STRINGS_APPEND(scope->arena, &known, "out", "kernel");
    for (size_t i = 0; i < scope->point.count; i++) strings_push(scope->arena, &known, scope->point.params[i].name);
    error_set(err, ERR_INPUT, "unknown placeholder {%s}", name);
    return suggest_hint(err, name, known);
}

static bool fail_list(const char *name, struct error *err) {
    error_set(err, ERR_INPUT, "{%s} is a list of words, and only one word can stand here", name);
    return fail_hint(err, "make it a whole item of a list, as in cflags = [\"-g\", \"{%s}\"]", name);
}

/* Appends what the start of `text` stands for, and gives the length that it used, or 0 on failure. */
static size_t expand_next(const struct scope *scope, struct text *out, const char *text, bool variables,
                          struct error *err) {
    size_t own = placeholder_length(text), next = placeholder_length(text + 1);
    if (own) {
        const char *name = arena_strndup(scope->arena, text + 1, own - 2), *value = look_up(scope, name);
        if (!value) return fail_unknown(scope, name, err);
        if (scope_param(scope, name).is_list) return fail_list(name, err);
        text_printf(out, "%s", value);
        return own;
    }
    if (next && *text == '{' && text[next + 1] == '}') {
        text_append(out, text + 1, next);
        return next + 2;
    }
    if (next && *text == '$' && variables) {
        const char *value = getenv(arena_strndup(scope->arena, text + 2, next - 2));
        text_printf(out, "%s", value ? value : "");
        return next + 1;
    }
    size_t plain = *text == '$' ? next + 1 : 1;
    text_append(out, text, plain);
    return plain;
}

bool template_expand(const struct scope *scope, const char **result, const char *text, bool variables,
                     struct error *err) {
    if (strpbrk(text, MARK_REPO MARK_COMMIT MARK_OUT))
        return fail(err, ERR_INPUT, "a control character is not allowed");
    *result = text;
    if (!strchr(text, '{')) return true;
    struct text out = {0};
    size_t used = 1;
    for (; *text && used; text += used) used = expand_next(scope, &out, text, variables, err);
    *result = text_finish(&out, scope->arena);
    return used != 0;
}

bool template_expand_word(const struct scope *scope, struct strings *list, const char *word, struct error *err) {
    size_t length = placeholder_length(word);
    struct param param = {0};
    if (length && !word[length]) param = scope_param(scope, arena_strndup(scope->arena, word + 1, length - 2));
    if (!param.is_list && !template_expand(scope, &word, word, false, err)) return false;
    strings_extend(scope->arena, list, param.is_list ? param.words : STRINGS(scope->arena, word));
    return true;
}

const char *template_resolve(struct arena *arena, const char *text, const struct places *places) {
    struct text out = {0};
    for (; *text; text++) {
        const char *value = *text == *MARK_REPO     ? places->repo
                            : *text == *MARK_COMMIT ? places->commit
                            : *text == *MARK_OUT    ? places->out
                                                    : NULL;
        text_append(&out, value ? value : text, value ? strlen(value) : 1);
    }
    return text_finish(&out, arena);
}

struct strings template_resolve_all(struct arena *arena, struct strings list, const struct places *places) {
    struct strings resolved = {0};
    for (size_t i = 0; i < list.count; i++)
        strings_push(arena, &resolved, template_resolve(arena, list.items[i], places));
    return resolved;
}

bool template_mentions(struct strings list, const char *marks) {
    for (size_t i = 0; i < list.count; i++)
        if (strpbrk(list.items[i], marks)) return true;
    return false;
}
