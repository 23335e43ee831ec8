/* XRT's C++ API for C, since its own C API cannot make the hardware context that an NPU needs. adapter.cc is compiled
 * on the machine that measures, against the XRT found there. A process has one device and one design. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum xrt_flow {
    XRT_CLASSIC,      /* an xclbin alone */
    XRT_INSTRUCTIONS, /* an xclbin, and instructions in a buffer */
    XRT_MODULE,       /* an xclbin, and instructions in an ELF file */
    XRT_FULL_ELF,     /* an ELF file alone */
};

enum xrt_fact { XRT_DEVICE_NAME, XRT_DEVICE_BDF, XRT_PLATFORM_JSON, XRT_HOST_JSON };

enum { XRT_MOST_ARGUMENTS = 40 };

/* Each function returns false if XRT threw, and problem() then says why. Texts last as long as the process. */
struct xrt_adapter {
    unsigned major, minor; /* of the headers */
    const char *(*problem)(void);

    /* `device` is an index or a PCI address. */
    bool (*open)(const char *device);
    bool (*ask)(enum xrt_fact fact, const char **answer);
    bool (*read_xclbin)(const char *path, size_t *kernel_count);
    bool (*describe_kernel)(size_t index, const char **name, size_t *argument_count);
    /* `elf` is NULL in the flows that have none. */
    bool (*load)(enum xrt_flow flow, const char *elf, const char *kernel);

    bool (*set_scalar)(int argument, const void *value, size_t bytes);
    bool (*set_buffer)(int argument, size_t bytes, bool holds_instructions, void **host);
    bool (*sync)(int argument, bool to_device);
    /* Starts the kernel and waits, for ever if the timeout is 0. *state is an ert_cmd_state. */
    bool (*launch)(unsigned timeout_ms, int *state);
};
