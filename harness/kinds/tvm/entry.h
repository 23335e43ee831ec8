/* The key `entry`: a Relax function, which TVM's virtual machine runs. */
#pragma once

#include "harness/build/build.h"
#include "harness/suite/scope.h"

/* Makes the function a model. Its `details`, the key `runtime`, have been read. */
bool tvm_entry_read(const struct scope *scope, struct function *function, struct error *err);
/* Finds its one case, whose details are a struct relax_signature. */
bool tvm_entry_discover(const struct builder *builder, struct found **found, size_t *count, struct error *err);

/* entry_arguments.c */

struct relax_signature;
/* Gives the function its arguments and their layout: see entry_layout.h. Fails as tvm_bind_arguments() does. */
bool tvm_entry_bind(const struct scope *scope, struct function *function, const struct relax_signature *signature,
                    struct error *err);
