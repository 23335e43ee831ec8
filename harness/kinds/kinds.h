/* The kinds of kernel. harness/suite/kind.h says what each provides. */
#pragma once

#include "harness/build/build.h"
#include "harness/code/reach.h"
#include "harness/suite/kind.h"

/* Ends with NULL. */
extern const struct kind *const all_kinds[];

/* Kind c's hooks, for all that are called as a C function. */
bool c_glue(const struct builder *builder, const char **glue, struct error *err);
void c_name_entries(struct arena *arena, struct entry_names *names, const char *symbol);
