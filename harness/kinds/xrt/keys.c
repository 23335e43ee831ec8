#include "base/file.h"
#include "harness/aie/trace.h"
#include "harness/kinds/xrt/glue/adapter.h"
#include "harness/kinds/xrt/xrt.h"
#include "harness/suite/scope.h"

#include <math.h>

/* The design may fill four times as much, and that must still be a trace that can be read. */
static const double LARGEST_TRACE = AIE_FILE_LIMIT / 4.0;

static bool read_whole(const struct scope *scope, size_t *whole, const struct toml_node *node, double least,
                       double most, struct error *err) {
    double amount = 0;
    if (!node) return true;
    if (!read_amount(scope, &amount, node, err)) return false;
    if (amount < least || amount > most || amount != floor(amount))
        return toml_fail(err, node, "%s must be a whole number from %.0f to %.0f", node->key, least, most);
    *whole = (size_t)amount;
    return true;
}

static bool read_flag(bool *flag, const struct toml_node *node, struct error *err) {
    if (node && !toml_expect(node, TOML_BOOLEAN, err)) return false;
    *flag = node && node->number != 0;
    return true;
}

static bool read_device(const struct scope *scope, struct function *function, struct error *err) {
    const struct toml_node *node = scope_get(scope, "device");
    const char *device = "0";
    if (node && node->type == TOML_NUMBER)
        device = arena_printf(scope->arena, "%Lg", node->number);
    else if (!read_text(scope, &device, node, err))
        return false;
    bool is_address = strchr(device, ':');
    if (!*device || strlen(device) > (is_address ? 16 : 4) ||
        device[strspn(device, is_address ? "0123456789abcdefABCDEF:." : "0123456789")])
        return toml_fail(err, node, "device is an index such as 0, or a PCI address such as \"0000:c5:00.1\"");
    STRINGS_APPEND(scope->arena, &function->settings, "device", device);
    return true;
}

static bool read_trace_place(const struct scope *scope, struct function *function, const struct toml_node *table,
                             struct error *err) {
    const struct toml_node *after = toml_get(table, "after"), *argument = toml_get(table, "argument");
    const char *name = NULL;
    size_t index = 0;
    if (after && argument) return toml_fail(err, after, "give either argument or after, not both");
    if (!read_whole(scope, &index, argument, 0, XRT_MOST_ARGUMENTS - 1, err) || !read_text(scope, &name, after, err))
        return false;
    if (argument)
        STRINGS_APPEND(scope->arena, &function->settings, "trace_argument", arena_printf(scope->arena, "%zu", index));
    if (!after) return true;
    for (size_t i = 0; i < function->arg_count; i++) {
        if (!text_equal(function->args[i].name, name) || !arg_is_output(&function->args[i])) continue;
        STRINGS_APPEND(scope->arena, &function->settings, "trace_after", arena_printf(scope->arena, "%zu", i));
        return true;
    }
    return toml_fail(err, after, "the kernel has no output named \"%s\"", name);
}

static bool read_trace(const struct scope *scope, struct function *function, struct xrt_design *design,
                       struct error *err) {
    const struct toml_node *table = scope_get(scope, "trace");
    struct strings events = {0};
    if (!table || (table->type == TOML_BOOLEAN && table->number == 0)) return true;
    if (!toml_check_keys(table, STRINGS(scope->arena, "bytes", "argument", "after", "invocations", "events"), err))
        return false;
    if (!design->instructions) return toml_fail(err, table, "only a design with instructions can be traced");
    if (!toml_get(table, "bytes"))
        return toml_fail(err, table, "trace needs bytes, the size that the design was built for");
    if (!read_whole(scope, &design->trace_bytes, toml_get(table, "bytes"), 32, LARGEST_TRACE, err) ||
        !read_whole(scope, &design->kernel.invocations, toml_get(table, "invocations"), 1, AIE_SPAN_LIMIT, err) ||
        !read_texts(scope, &events, toml_get(table, "events"), err))
        return false;
    design->events = events.count ? strings_join(scope->arena, events, ",") : NULL;
    if (design->events && !aie_name_from_list(scope->arena, &(struct aie_trace){0}, design->events, err))
        return toml_fail_here(err, toml_get(table, "events"));
    STRINGS_APPEND(scope->arena, &function->settings, "trace_bytes",
                   arena_printf(scope->arena, "%zu", design->trace_bytes));
    return read_trace_place(scope, function, table, err);
}

static bool read_traffic(const struct scope *scope, struct aie_traffic *traffic, const struct toml_node *list,
                         struct error *err) {
    for (size_t i = 0; i < toml_list_count(list); i++) {
        double bytes = 0;
        if (!read_amount(scope, &bytes, toml_list_item(list, i), err)) return false;
        aie_traffic_add(traffic, bytes);
    }
    return true;
}

static bool read_rates(const struct scope *scope, struct aie_kernel *kernel, const struct toml_node *node,
                       struct error *err) {
    const char *name = NULL;
    if (!node) return true;
    if (!read_text(scope, &name, node, err)) return false;
    struct device *device = arena_alloc(scope->arena, 1, sizeof *device);
    kernel->device = device;
    if (device_is_file(name)) name = path_join(scope->arena, scope->suite->folder, name);
    return device_load(scope->arena, device, name, err) || toml_fail_here(err, node);
}

static bool read_work(const struct scope *scope, struct xrt_design *design, struct error *err) {
    const struct toml_node *table = scope_get(scope, "work");
    struct aie_work *work = &design->kernel.work;
    if (!table) return true;
    if (!toml_check_keys(table, STRINGS(scope->arena, "macs", "type", "elementwise", "reads", "writes", "device"), err))
        return false;
    if (!toml_get(table, "macs") != !toml_get(table, "type"))
        return toml_fail(err, table, "work needs both macs and type");
    return read_amount(scope, &work->macs, toml_get(table, "macs"), err) &&
           read_text(scope, &work->type, toml_get(table, "type"), err) &&
           read_flag(&work->elementwise, toml_get(table, "elementwise"), err) &&
           read_traffic(scope, &work->in, toml_get(table, "reads"), err) &&
           read_traffic(scope, &work->out, toml_get(table, "writes"), err) &&
           read_rates(scope, &design->kernel, toml_get(table, "device"), err);
}

bool xrt_read_keys(const struct scope *scope, struct function *function, struct error *err) {
    struct xrt_design *design = arena_alloc(scope->arena, 1, sizeof *design);
    function->details = design;
    if (!read_text(scope, &design->xclbin, scope_get(scope, "xclbin"), err) ||
        !read_text(scope, &design->instructions, scope_get(scope, "instructions"), err) ||
        !read_text(scope, &design->listing, scope_get(scope, "listing"), err) ||
        !read_flag(&design->once, scope_get(scope, "once"), err))
        return false;
    if (!design->xclbin && !design->instructions)
        return toml_fail(err, scope->kernel, "kernel %s has neither xclbin nor instructions", scope->kernel_name);
    if (scope_param(scope, "threads").number != 1 || text_equal(scope_param(scope, "cache").text, "cold"))
        return toml_fail(err, scope->kernel, "threads and cache are the CPU's, and do not apply to kind xrt");
    if (design->once) STRINGS_APPEND(scope->arena, &function->settings, "once", "");
    return read_device(scope, function, err) && read_trace(scope, function, design, err) &&
           read_work(scope, design, err);
}
