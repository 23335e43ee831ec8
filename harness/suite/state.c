/* setup and teardown. */
#include "harness/suite/state.h"

#include "harness/suite/scope.h"

#include <stdlib.h>

/* `false` drops an inherited one. */
static bool read_symbol(const struct scope *scope, const char **symbol, const char *key, struct error *err) {
    const struct toml_node *node = scope_get(scope, key);
    return (node && node->type == TOML_BOOLEAN && node->number == 0) || read_text(scope, symbol, node, err);
}

bool read_state(const struct scope *scope, struct function *function, struct error *err) {
    struct kernel_state *state = &function->state;
    if (!read_symbol(scope, &state->setup, "setup", err) || !read_symbol(scope, &state->teardown, "teardown", err))
        return false;
    if (state->setup) return true;
    if (state->handle) {
        toml_set_error(err, toml_list_item(scope_get(scope, "args"), state->handle - 1),
                       "kernel %s has a handle, but no setup that makes it", scope->kernel_name);
        return fail_hint(err, "in a kernel of kind c, write setup = \"NAME\" for void *NAME(the other arguments)");
    }
    if (state->teardown && (toml_get(scope->kernel, "teardown") || !scope_get(scope, "setup")))
        return toml_fail(err, scope_get(scope, "teardown"), "kernel %s has a teardown, but no setup",
                         scope->kernel_name);
    state->teardown = NULL;
    return true;
}

struct strings state_settings(struct arena *arena, struct kernel_state state) {
    struct strings settings = {0};
    if (state.setup) STRINGS_APPEND(arena, &settings, "setup", state.setup);
    if (state.teardown) STRINGS_APPEND(arena, &settings, "teardown", state.teardown);
    if (state.handle) STRINGS_APPEND(arena, &settings, "handle", arena_printf(arena, "%zu", state.handle));
    if (state.setup && state.is_optional) STRINGS_APPEND(arena, &settings, "setup_is_optional", "");
    return settings;
}

struct kernel_state state_of_settings(struct strings settings) {
    struct kernel_state state = {0};
    for (size_t i = 0; i + 1 < settings.count; i += 2) {
        const char *key = settings.items[i], *value = settings.items[i + 1];
        if (text_equal(key, "setup")) state.setup = value;
        if (text_equal(key, "teardown")) state.teardown = value;
        if (text_equal(key, "handle")) state.handle = strtoul(value, NULL, 10);
        state.is_optional |= text_equal(key, "setup_is_optional");
    }
    return state;
}
