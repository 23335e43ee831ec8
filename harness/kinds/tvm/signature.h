/* The signatures that TVM leaves in a library for its error messages. They do not say which tensors are outputs. */
#pragma once

#include "harness/suite/scope.h"

struct tvm_parameter {
    const char *name; /* any text, and not always unique */
    const char *type; /* of its elements or its value, as TVM spells it */
    bool is_tensor;
    struct strings shape; /* each an expression as in a suite file, such as "8" or "batch * 2" */
};

struct tvm_signature {
    const char *name;
    struct tvm_parameter *parameters;
    size_t count;
};

/* A PrimFunc's, such as `f(A: Tensor([T.int64(4), n], float32), s: float32)`. False for any other text. */
bool tvm_signature_parse(struct arena *arena, struct tvm_signature *signature, const char *text);
/* The shape and type in a Relax annotation, such as `R.Tensor((batch, 8), dtype="int32")`, which may be followed by
 * other text. False unless it is a tensor of known shape and type. */
bool tvm_annotation_parse(struct arena *arena, struct tvm_parameter *parameter, const char *text);

/* arguments.c */

/* The name of the argument at that place where its own is of no use: "arg0", "arg1" and so on. */
const char *tvm_place_name(struct arena *arena, size_t place);
/* Gives the function its arguments, in front of a return value that it has. Every tensor is an input unless the
 * `override` key says otherwise. Symbolic sizes and scalars take the values of the scope's parameters. With `by_place`
 * the arguments are named by tvm_place_name(). A missing value is ERR_FAILED, a type that we lack is ERR_SKIPPED, and a
 * fault of the suite is ERR_INPUT. */
bool tvm_bind_arguments(const struct scope *scope, struct function *function, const struct tvm_signature *signature,
                        bool by_place, struct error *err);
