/* Reading a suite's keys, for the loader and for the kinds. A scope is one kernel at one point of its parameters, which
 * gives placeholders and expressions their values. Readers fail with ERR_INPUT, naming the file and the line. */
#pragma once

#include "base/toml.h"
#include "harness/suite/suite.h"

struct point {
    struct param *params; /* by name */
    size_t count;
};

struct points {
    struct point *items;
    size_t count;
};

/* One [[kernel]] table of a suite file. */
struct kernel_table {
    const struct toml_node *written;
    struct toml_node *merged; /* with the keys of the patterns that it overrides */
    bool is_pattern;          /* its name is a glob, for the kernels of a library or of an included file */
    bool overrides;           /* a pattern matches its name, and leaves those kernels to it */
    const struct kernel_table **overridden_by;
    size_t override_count;
};

struct scope {
    struct arena *arena;
    const struct suite *suite;
    const struct toml_node *top;    /* the file */
    const struct toml_node *kernel; /* its [[kernel]] table; NULL for the suite's own keys */
    const char *kernel_name;
    const struct kind *const *kinds, *kind;
    const struct found *found; /* NULL unless the case was discovered */
    struct point point;
    unsigned cores;
    struct strings overrides;          /* of --param */
    const struct kernel_table *tables; /* one for each of the suite's; NULL within an included file */
    const struct function *including;  /* NULL unless the kernel comes from an included file */
    const enum role *roles;            /* of a discovered case's arguments; NULL until they are known */
};

/* The kernel's value for a key, else the suite's if the kernel's kind takes that key, else NULL. */
const struct toml_node *scope_get(const struct scope *scope, const char *key);
const struct param *point_find(struct point point, const char *name);
/* The parameter with threads = "all" turned into a number. Its name is NULL if there is none. */
struct param scope_param(const struct scope *scope, const char *name);

/* Each of these leaves its output as it was if `node` is NULL. */

/* A name or other text that is taken as written, and may not be empty or hold control characters. */
bool read_plain(const char **text, const struct toml_node *node, struct error *err);
/* The same for a name that goes into the run file, which limits its length. */
bool read_name(const char **name, const struct toml_node *node, struct error *err);
/* A string with its placeholders filled in. */
bool read_text(const struct scope *scope, const char **text, const struct toml_node *node, struct error *err);
/* A list of them. An item that is just the placeholder of a list parameter becomes that list's words. */
bool read_texts(const struct scope *scope, struct strings *list, const struct toml_node *node, struct error *err);
/* A number, or a string that holds an expression. */
bool read_number(const struct scope *scope, long double *number, const struct toml_node *node, struct error *err);
/* The same, not below zero. */
bool read_amount(const struct scope *scope, double *amount, const struct toml_node *node, struct error *err);
bool read_duration(double *seconds, const struct toml_node *node, struct error *err);

/* expression.c: arithmetic over the parameters, such as "2 * n^3". The result is finite. Its errors name no line. */
bool expression_evaluate(const struct scope *scope, long double *result, const char *text, struct error *err);
/* points.c: every point at which the scope's kernel is measured, at most `room` of them. */
bool read_points(const struct scope *scope, struct points *points, size_t room, struct error *err);
bool read_first_point(const struct scope *scope, struct point *point, struct error *err);
/* A table that gives each parameter one value. */
bool read_point(const struct scope *scope, struct point *point, const struct toml_node *table, struct error *err);
/* The kernel's, and the built-in ones. */
bool read_defaults(const struct scope *scope, struct point *defaults, struct error *err);
void point_mark_defaults(struct point point, struct point defaults);
/* A copy in which the parameters that the point has take these values. */
struct point point_move(struct arena *arena, struct point point, struct point values);
/* The id of the kernel's case at that point. */
const char *point_id(const struct scope *scope, struct point point);
/* The point with the parameters of a discovered case added. */
struct point point_extend(struct arena *arena, struct point point, const struct found *found);
/* Parameters whose text is as the case's id needs it. */
struct param param_of_number(struct arena *arena, const char *name, long double number);
struct param param_of_list(struct arena *arena, const char *name, struct strings words);
/* Refuses a bad value of `threads` or `cache`, and spells a good one in the usual way. Its errors name no line. */
bool param_check_built_in(struct arena *arena, struct param *param, struct error *err);
/* overrides.c: applies the scope's overrides to its kernel's points, of which there may then be `room`. */
bool override_points(const struct scope *scope, struct points *points, size_t room, struct error *err);
/* suite.c */
/* That `file` has [[kernel]] tables, each with a name and none but known keys. `what` names it in a message. */
bool check_kernel_tables(const struct scope *scope, const struct toml_node *file, const char *what, struct error *err);
bool read_case(const struct scope *scope, struct bench_case *bench, struct error *err);
/* tables.c */
/* Sets the scope's tables, and puts their merged forms into its top. */
bool read_tables(struct scope *scope, struct error *err);
/* That of the scope's kernel; NULL within an included file. */
const struct kernel_table *scope_table(const struct scope *scope);
bool table_matches(const struct kernel_table *table, const char *kernel);
/* True if it matches, and no other table takes that kernel over. */
bool table_keeps(const struct kernel_table *table, const char *kernel);
/* Copies: with the keys of `defaults` that it lacks, without some keys, and with other [[kernel]] tables. */
struct toml_node table_inherit(struct arena *arena, const struct toml_node *table, const struct toml_node *defaults);
struct toml_node table_without(struct arena *arena, const struct toml_node *table, struct strings keys);
const struct toml_node *table_with_kernels(struct arena *arena, const struct toml_node *top, struct toml_node *kernels,
                                           size_t count);
/* include.c */
/* The key, if the scope's kernel stands for those of a file; else NULL. */
const struct toml_node *scope_include(const struct scope *scope);
bool read_include(const struct scope *scope, struct function *function, struct error *err);
/* `include` at the top of a suite means all of the file's kernels, so it belongs to a table with name = "*". */
const struct toml_node *include_move_into_table(struct arena *arena, const struct toml_node *top);
/* args.c */
/* One of `choices`, with placeholders filled in. */
bool read_choice(const struct scope *scope, size_t *index, const struct toml_node *node, struct strings choices,
                 struct error *err);
bool read_type(const struct scope *scope, struct arg *arg, const struct toml_node *node, struct error *err);
/* A buffer's fill, range or file, from its table. */
bool read_content(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err);
/* The name and the role of a buffer that a library declares, as an entry of `override` changes them. `table` may be
 * NULL. */
bool read_overridden_role(const struct scope *scope, struct arg *arg, const struct toml_node *table, struct error *err);
bool read_args(const struct scope *scope, struct function *function, struct error *err);
/* state.c: comes after read_args(), which finds the handle. */
bool read_state(const struct scope *scope, struct function *function, struct error *err);
/* function.c */
/* Sets the scope's kind, and refuses the kernel's keys that do not apply to it. */
bool read_kind(struct scope *scope, struct error *err);
bool read_function(const struct scope *scope, struct function *function, struct error *err);
bool read_toolchain(const struct scope *scope, struct function *function, const struct toml_node *node,
                    struct error *err);
/* Overrides the keys that say how `source` or `library` is built, from a check's table. */
bool read_reference(const struct scope *scope, struct function *function, const struct toml_node *table,
                    struct error *err);
/* Appends one member of an env table, as NAME=value. */
bool read_variable(const struct scope *scope, struct strings *env, const struct toml_node *node, struct error *err);
/* check.c */
bool read_check(const struct scope *scope, struct bench_case *bench, struct error *err);
bool read_examples(const struct scope *scope, struct bench_case *bench, struct error *err);
/* pairing.c */
bool read_threshold(const struct scope *scope, double *threshold, struct error *err);
bool read_gate(const struct scope *scope, double limits[GATED_COUNT], struct error *err);
bool link_baselines(struct arena *arena, struct suite *suite, struct error *err);
