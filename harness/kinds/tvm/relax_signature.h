/* What a Relax function takes and returns.
 *
 * The VM checks some parameters and a result of symbolic size, and keeps their annotations for its messages. Weights
 * and other results have none. Their shapes follow from the kernels that the program passes them to, and from what it
 * allocates. */
#pragma once

#include "base/map.h"
#include "harness/kinds/tvm/relax_program.h"
#include "harness/kinds/tvm/signature.h"

struct relax_value {
    enum { VALUE_UNKNOWN, VALUE_TENSOR, VALUE_TUPLE, VALUE_OTHER } kind;
    bool is_used;                /* the program passes it on */
    struct tvm_parameter tensor; /* without a name */
    struct relax_value *viewed;  /* what it is a reshaped view of, if that was unknown; else NULL */
    struct relax_value **items;
    size_t count;
};

struct relax_signature {
    struct strings names;
    struct relax_value **parameters;
    struct relax_value *result;
};

/* `kernels` maps names to their struct tvm_signature. Fails with ERR_FAILED if there is no such function. */
bool relax_signature_find(struct arena *arena, struct relax_signature *signature, const struct relax_program *program,
                          const struct map *kernels, const char *name, struct error *err);
