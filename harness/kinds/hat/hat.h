/* What the parts of kind "hat" share. */
#pragma once

#include "harness/kinds/hat/package.h"
#include "harness/kinds/kinds.h"
#include "harness/suite/scope.h"

/* A function's `details`. */
struct hat_kernel {
    const char *path; /* of the .hat file, as the suite has it */
    const struct toml_node *override;
    struct point point;
    unsigned threads;
    const struct hat_choice *choice; /* NULL until discovered */
};

/* A found case's `details`. */
struct hat_choice {
    const struct hat_package *package;
    const struct hat_function *function;
};

/* The kind's hooks, in discover.c and link.c. */
bool hat_discover(const struct builder *builder, struct found **found, size_t *count, struct error *err);
bool hat_build(const struct builder *builder, struct build *build, struct error *err);

static inline bool hat_is_named(const struct hat_function *function, const char *name) {
    return text_equal(function->base_name, name) || text_equal(function->symbol, name);
}
