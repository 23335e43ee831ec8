/* Compiles the adapter against this machine's XRT, whose C++ API differs from one release to the next. */
#include "base/embedded.h"
#include "harness/build/tools.h"
#include "harness/kinds/xrt/xrt.h"

extern const struct embedded_file xrt_adapter_sources[];

struct plan {
    struct command command; /* all but the output */
    const char *headers, *root;
};

/* Debian's headers lie one folder deeper than AMD's. */
static const char *find_headers(struct arena *arena, const char *root) {
    static const char *const folders[] = {"include", "include/xrt"};
    for (size_t i = 0; root && *root && i < ARRAY_LEN(folders); i++) {
        const char *folder = path_join(arena, root, folders[i]);
        if (file_exists(path_join(arena, folder, "xrt/xrt_kernel.h"))) return folder;
    }
    return NULL;
}

static bool find_xrt(struct arena *arena, struct plan *plan, struct error *err) {
    const char *named = command_getenv(&plan->command, "XILINX_XRT");
    const char *roots[] = {named ? path_resolve(arena, named) : NULL, "/opt/xilinx/xrt", "/usr/local", "/usr"};
    if (named && *named && !roots[0]) {
        error_set(err, ERR_SKIPPED, "there is no XRT in %s, which XILINX_XRT names", named);
        return fail_hint(err, "source XRT's setup.sh, or unset XILINX_XRT");
    }
    for (size_t i = 0; i < ARRAY_LEN(roots); i++) {
        plan->root = roots[i];
        plan->headers = find_headers(arena, roots[i]);
        if (plan->headers) return true;
    }
    error_set(err, ERR_SKIPPED, "XRT is not installed, or its headers are not");
    return fail_hint(err,
                     "install XRT (libxrt-dev; for an NPU, with amd/xdna-driver), or name its folder in XILINX_XRT");
}

static bool plan_command(struct arena *arena, struct plan *plan, struct error *err) {
    const char *compiler = command_getenv(&plan->command, "CXX");
    struct strings *argv = &plan->command.argv;
    *argv = words_split(arena, compiler ? compiler : "");
    if (!argv->count) strings_push(arena, argv, "c++");
    if (!command_find(arena, &plan->command)) {
        error_set(err, ERR_SKIPPED, "XRT is called through C++, and there is no compiler %s", argv->items[0]);
        return fail_hint(err, "install g++, or name another in CXX");
    }
    STRINGS_APPEND(arena, argv, "-std=c++17", "-O1", "-fPIC", "-shared", "-MD", "-MF", "adapter.d", "-I", plan->headers,
                   "adapter.cc");
    for (size_t i = 0; i < 2 && !text_equal(plan->root, "/usr"); i++) {
        const char *folder = path_join(arena, plan->root, i ? "lib64" : "lib");
        STRINGS_APPEND(arena, argv, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder);
    }
    STRINGS_APPEND(arena, argv, "-lxrt_coreutil", "-luuid", "-o");
    return true;
}

static bool make(const void *context, struct making *making, struct error *err) {
    const struct plan *plan = context;
    struct arena *arena = making->arena;
    struct command command = plan->command;
    struct command_result result;
    char *rule = NULL;
    command.folder = making->scratch;
    command.argv =
        strings_concat(arena, command.argv, STRINGS(arena, path_join(arena, making->step.out, "adapter.so")));
    for (const struct embedded_file *file = xrt_adapter_sources; file->name; file++)
        if (!file_write(path_join(arena, making->scratch, file->name), file->data, (size_t)(file->end - file->data),
                        err))
            return false;
    if (!command_run(arena, &result, &command, err))
        return fail_hint(err, "it needs XRT 2.13 or later, and the headers of libuuid (uuid-dev)");
    if (!file_read(arena, &rule, NULL, path_join(arena, making->scratch, "adapter.d"), AIE_FILE_LIMIT, err))
        return false;
    struct strings headers = words_split_rule(arena, rule);
    for (size_t i = 0; i < headers.count; i++)
        if (path_below(plan->headers, headers.items[i]) && strstr(headers.items[i], "/xrt/"))
            strings_push(arena, &making->inputs, headers.items[i]);
    return true;
}

bool xrt_glue(const struct builder *builder, const char **glue, struct error *err) {
    struct arena *arena = builder->arena;
    struct plan plan = {.command = builder_command(builder, (struct strings){0})};
    if (!find_xrt(arena, &plan, err) || !plan_command(arena, &plan, err)) return false;
    struct recipe recipe = {.key = STRINGS(arena, "xrt"), .make = make, .context = &plan};
    struct step step;
    strings_extend(arena, &recipe.key, plan.command.argv);
    for (const struct embedded_file *file = xrt_adapter_sources; file->name; file++)
        strings_push(arena, &recipe.key, file->data);
    if (!cache_get(builder->cache, &step, &recipe, err))
        return fail_context(err, "compiling the adapter for the XRT in %s", plan.root);
    *glue = path_join(arena, step.out, "adapter.so");
    return true;
}
