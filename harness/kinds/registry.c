#include "harness/suite/kind.h"

extern const struct kind c_kind;
extern const struct kind command_kind;
extern const struct kind gbench_kind;
extern const struct kind hat_kind;
extern const struct kind taco_kind;
extern const struct kind tvm_kind;
extern const struct kind xrt_kind;

static const struct kind *const kinds[] = {
    &c_kind,       //
    &command_kind, //
    &gbench_kind,  //
    &hat_kind,     //
    &taco_kind,    //
    &tvm_kind,     //
    &xrt_kind,     //
};

const struct kind *kind_find(const char *name) {
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (text_equal(kinds[i]->name, name)) return kinds[i];
    return NULL;
}

struct strings kind_names(struct arena *arena) {
    struct strings names = {0};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) strings_push(arena, &names, kinds[i]->name);
    return names;
}

struct strings kind_own_keys(struct arena *arena) {
    struct strings keys = {0};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (kinds[i]->keys) strings_extend(arena, &keys, strings_from(arena, kinds[i]->keys));
    return keys;
}

static bool lists(const char *const *keys, const char *key) {
    for (; keys && *keys; keys++)
        if (text_equal(*keys, key)) return true;
    return false;
}

bool kind_takes(const struct kind *kind, const char *key) {
    if (lists(kind->keys, key)) return true;
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (lists(kinds[i]->keys, key)) return false;
    return !lists(kind->refused, key);
}
