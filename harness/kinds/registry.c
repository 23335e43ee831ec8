#include "harness/kinds/kinds.h"

extern const struct kind c_kind, command_kind, gbench_kind, hat_kind, taco_kind, tvm_kind, xrt_kind;

const struct kind *const all_kinds[] = {&c_kind,    &command_kind, &gbench_kind, &hat_kind,
                                        &taco_kind, &tvm_kind,     &xrt_kind,    NULL};
