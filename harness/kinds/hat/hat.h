/* Kind "hat". A HAT file is the TOML that describes the functions of a compiled package. */
#pragma once

#include "harness/kinds/kinds.h"
#include "harness/suite/scope.h"

enum hat_layout { HAT_VALUE, HAT_AFFINE, HAT_RUNTIME };

struct hat_arg {
    struct arg arg; /* name, type and role; an affine array's shape too, as it lies in memory */
    enum hat_layout layout;
    struct strings factors; /* of a runtime array's size: whole numbers, and names of arguments */
    bool is_bool;
};

struct hat_function {
    const char *symbol;
    const char *base_name; /* the symbol without its hash */
    struct param *params;  /* Accera's */
    size_t param_count;
    struct hat_arg *args; /* in order, then the return value if there is one */
    size_t arg_count;
    const char *signature;   /* equal where the same buffers will do */
    const char *unsupported; /* why it cannot be called, or NULL */
};

struct hat_package {
    struct hat_function *functions; /* without Accera's own helpers */
    size_t function_count;
    const char *os, *architecture; /* "" for any */
    struct strings extensions;
    const char *link_target;
    const char *static_target;   /* the archive that a dynamic package was made from, or "" */
    struct strings dependencies; /* files and link flags */
    struct strings deployed;     /* files that it needs at run time */
};

/* Fails with ERR_INPUT, naming file and line. */
bool hat_read(struct arena *arena, struct hat_package *package, const struct toml_node *root, struct error *err);
/* Reads `file`, which messages call `name`. A package is a build's product, so this fails with ERR_FAILED. */
bool hat_load(struct arena *arena, struct hat_package *package, const char *file, const char *name, struct error *err);
/* function.c */
bool hat_read_function(struct arena *arena, struct hat_function *function, const struct toml_node *table,
                       struct error *err);

/* target.c: fails with ERR_SKIPPED unless the package can run on Linux with this architecture, as uname gives it, and
 * these features, as /proc/cpuinfo lists them. */
bool hat_check_target(struct arena *arena, const struct hat_package *package, const char *architecture,
                      const char *features, struct error *err);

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
bool hat_discover(const struct builder *builder, const struct scope *scope, struct found **found, size_t *count,
                  struct error *err);
bool hat_build(const struct builder *builder, struct build *build, struct error *err);

static inline bool hat_is_named(const struct hat_function *function, const char *name) {
    return text_equal(function->base_name, name) || text_equal(function->symbol, name);
}
