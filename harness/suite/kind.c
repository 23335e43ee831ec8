#include "harness/suite/kind.h"

const struct kind *kind_find(const struct kind *const *kinds, const char *name) {
    for (size_t i = 0; kinds[i]; i++)
        if (text_equal(kinds[i]->name, name)) return kinds[i];
    return NULL;
}

static bool lists(const char *const *keys, const char *key) {
    for (; keys && *keys; keys++)
        if (text_equal(*keys, key)) return true;
    return false;
}

bool kind_takes(const struct kind *const *kinds, const struct kind *kind, const char *key) {
    if (lists(kind->keys, key)) return true;
    for (size_t i = 0; kinds[i]; i++)
        if (lists(kinds[i]->keys, key)) return false;
    return !lists(kind->refused, key);
}
