#include "adapter.h"

#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

#define SINCE(minor) (XRT_VERSION_CODE >= XRT_VERSION(2, minor))

#if SINCE(15)
#include <xrt/xrt_hw_context.h>
#elif SINCE(14)
#include <experimental/xrt_hw_context.h>
#endif

#if SINCE(19)
#include <xrt/experimental/xrt_elf.h>
#include <xrt/experimental/xrt_ext.h>
#include <xrt/experimental/xrt_module.h>
#elif SINCE(16)
#include <experimental/xrt_elf.h>
#include <experimental/xrt_ext.h>
#include <experimental/xrt_module.h>
#endif

#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace {

struct State {
    xrt::device device;
    xrt::xclbin xclbin;
#if SINCE(14)
    xrt::hw_context context;
#endif
    xrt::kernel kernel;
    xrt::run run;
    xrt::bo buffers[XRT_MOST_ARGUMENTS];
    size_t sizes[XRT_MOST_ARGUMENTS] = {};
    xrt_flow flow = XRT_CLASSIC;
};

/* Never destroyed: the driver frees all when the worker ends, however it ends. */
State *state;
const char *last_problem;

const char *keep(const std::string &text) {
    return strdup(text.c_str());
}

template <typename Action> bool attempt(const Action &action) noexcept {
    try {
        action();
        return true;
    } catch (const std::exception &error) {
        last_problem = strdup(error.what());
    } catch (...) {
        last_problem = "an exception of an unknown type";
    }
    return false;
}

const char *problem() {
    return last_problem;
}

bool open_device(const char *device) {
    return attempt([&] {
        state = new State;
        state->device = strchr(device, ':') ? xrt::device(std::string(device))
                                            : xrt::device(static_cast<unsigned>(strtoul(device, nullptr, 10)));
    });
}

bool ask(xrt_fact fact, const char **answer) {
    using info = xrt::info::device;
    return attempt([&] {
        *answer = keep(fact == XRT_DEVICE_NAME     ? state->device.get_info<info::name>()
                       : fact == XRT_DEVICE_BDF    ? state->device.get_info<info::bdf>()
                       : fact == XRT_PLATFORM_JSON ? state->device.get_info<info::platform>()
                                                   : state->device.get_info<info::host>());
    });
}

bool read_xclbin(const char *path, size_t *kernel_count) {
    return attempt([&] {
        state->xclbin = xrt::xclbin(std::string(path));
        *kernel_count = state->xclbin.get_kernels().size();
    });
}

bool describe_kernel(size_t index, const char **name, size_t *argument_count) {
    return attempt([&] {
        auto kernel = state->xclbin.get_kernels().at(index);
        *name = keep(kernel.get_name());
        *argument_count = kernel.get_num_args();
    });
}

xrt::kernel open_kernel([[maybe_unused]] const char *elf, const std::string &name) {
#if SINCE(19)
    if (state->flow == XRT_FULL_ELF) {
        state->context = xrt::hw_context(state->device, xrt::elf(std::string(elf)));
        return xrt::ext::kernel(state->context, name);
    }
#endif
#if SINCE(14)
    if (state->flow != XRT_CLASSIC) {
        state->context = xrt::hw_context(state->device, state->device.register_xclbin(state->xclbin));
#if SINCE(16)
        if (elf) return xrt::ext::kernel(state->context, xrt::module(xrt::elf(std::string(elf))), name);
#endif
        return xrt::kernel(state->context, name);
    }
#endif
    return xrt::kernel(state->device, state->device.load_xclbin(state->xclbin), name);
}

bool load(xrt_flow flow, const char *elf, const char *kernel) {
    return attempt([&] {
        state->flow = flow;
        state->kernel = open_kernel(elf, kernel);
        state->run = xrt::run(state->kernel);
    });
}

bool set_scalar(int argument, const void *value, size_t bytes) {
    return attempt([&] { state->run.set_arg(argument, value, bytes); });
}

xrt::bo allocate(int argument, size_t bytes, bool holds_instructions) {
#if SINCE(16)
    if (state->flow == XRT_MODULE || state->flow == XRT_FULL_ELF) return xrt::ext::bo(state->device, bytes);
#endif
    auto group = static_cast<xrt::memory_group>(state->kernel.group_id(argument));
    /* XRT hands this size to aligned_alloc(), which wants whole pages. */
    if (state->flow == XRT_CLASSIC)
        return xrt::bo(state->device, (bytes + 4095) / 4096 * 4096, xrt::bo::flags::normal, group);
    return xrt::bo(state->device, bytes, holds_instructions ? xrt::bo::flags::cacheable : xrt::bo::flags::host_only,
                   group);
}

bool set_buffer(int argument, size_t bytes, bool holds_instructions, void **host) {
    return attempt([&] {
        xrt::bo &buffer = state->buffers[argument] = allocate(argument, bytes, holds_instructions);
        state->sizes[argument] = bytes;
        *host = buffer.map();
        state->run.set_arg(argument, buffer);
    });
}

bool sync_buffer(int argument, bool to_device) {
    auto direction = to_device ? XCL_BO_SYNC_BO_TO_DEVICE : XCL_BO_SYNC_BO_FROM_DEVICE;
    return attempt([&] { state->buffers[argument].sync(direction, state->sizes[argument], 0); });
}

bool launch(unsigned timeout_ms, int *outcome) {
    return attempt([&] {
        state->run.start();
        *outcome = state->run.wait(timeout_ms);
    });
}

} // namespace

extern "C" const xrt_adapter plumbline_xrt = {
    XRT_MAJOR(XRT_VERSION_CODE),
    XRT_MINOR(XRT_VERSION_CODE),
    problem,
    open_device,
    ask,
    read_xclbin,
    describe_kernel,
    load,
    set_scalar,
    set_buffer,
    sync_buffer,
    launch,
};
