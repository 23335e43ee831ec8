/* Placeholders such as {n}. Those that are known only at build time become marks, which template_resolve() fills,
 * so that no value is ever searched for placeholders itself. */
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
const char *template_resolve(struct arena *arena, const char *text, const struct places *places);
struct strings template_resolve_all(struct arena *arena, struct strings list, const struct places *places);
/* True if any item holds one of the `marks`. */
bool template_mentions(struct strings list, const char *marks);
