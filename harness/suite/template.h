/* Placeholders such as {n}, which are filled in two steps. template_expand() fills those that are known when the suite
 * is read, and turns {repo}, {commit} and {out} into the control characters below. template_resolve() replaces those at
 * build time. So a value that itself holds braces is never taken for a placeholder. */
#pragma once

#include "base/text.h"

#define MARK_REPO "\001"
#define MARK_COMMIT "\002"
#define MARK_OUT "\003"

struct scope;

/* A NULL member leaves its mark in place. */
struct places {
    const char *repo;
    const char *commit;
    const char *out;
};

/* With `variables`, ${NAME} becomes the value of that environment variable. Fails with ERR_INPUT. */
bool template_expand(const struct scope *scope, const char **result, const char *text, bool variables,
                     struct error *err);
/* Appends one word of a list, or several or none where the word is just the placeholder of a list parameter. */
bool template_expand_word(const struct scope *scope, struct strings *list, const char *word, struct error *err);
const char *template_resolve(struct arena *arena, const char *text, const struct places *places);
struct strings template_resolve_all(struct arena *arena, struct strings list, const struct places *places);
/* True if any item holds one of the `marks`. */
bool template_mentions(struct strings list, const char *marks);
