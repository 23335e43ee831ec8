"""A stand-in for a TVM library, for the tests that need many builds or exact times."""


def library(variable="lv1", **microseconds):
    """What TVM exports, as far as discovery can tell, with kernels whose times are exact on the virtual clock."""
    kernels = (
        f"""const char *signature_{name} = "{name}({variable}: Tensor([1], float32), y: Tensor([1], float32))";
        int __tvm_ffi_{name}(void *handle, struct any *args) {{
            usleep({time});
            **args[1].tensor = -**args[0].tensor;
            return 0;
        }}"""
        for name, time in microseconds.items()
    )
    return "\n".join(["#include <unistd.h>", "struct any { long type; float **tensor; };", *kernels])
