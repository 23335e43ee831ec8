/* Finding the kernels of a TVM library, for a table that gives no `args`. */
#pragma once

#include "base/map.h"
#include "harness/build/build.h"
#include "harness/code/elf_file.h"
#include "harness/kinds/tvm/signature.h"

/* {NAME: its signature's text, or null} for each function that the library exports. */
json_t *tvm_list_functions(struct arena *arena, const struct elf_file *library);
/* The same for the builder's library, through the build cache. */
bool tvm_read_functions(const struct builder *builder, const json_t **functions, struct error *err);

struct library_functions {
    struct arena *arena;
    struct strings names; /* sorted */
    struct map signatures;
};

/* From such a list. */
struct library_functions tvm_parse_functions(struct arena *arena, const json_t *listed);
/* The kind's hook. Each case's details are its struct tvm_signature. */
bool tvm_discover(const struct builder *builder, const struct scope *scope, struct found **found, size_t *count,
                  struct error *err);
