/* The phrases about a model and its kernels. */
#include "reporters/report.h"

#include "results/verdict/models.h"

static const char *share_describe(struct arena *arena, double share) {
    return share < 0.00095 ? "<0.1%" : arena_printf(arena, "%.*f%%", share < 0.0995, 100 * share);
}

static const char *calls_describe(struct arena *arena, const json_t *kernel) {
    double calls = json_get_number(kernel, "calls");
    return arena_printf(arena, "%.0f call%s", calls, calls == 1 ? "" : "s");
}

struct strings kernels_describe(struct arena *arena, const struct case_result *model, size_t most) {
    struct strings items = {0};
    size_t count = json_array_size(model->kernels);
    double unlisted = 0, outside = 1;
    for (size_t i = 0; i < count; i++) {
        const json_t *kernel = json_array_get(model->kernels, i);
        const char *name = json_get_text(kernel, "name");
        double share = json_number_value(json_object_get(kernel, "share"));
        outside -= share;
        if (i >= most && count > most + 1)
            unlisted += share;
        else if (name)
            strings_printf(arena, &items, "%s in %s (%s)", share_describe(arena, share), text_clean(arena, name),
                           calls_describe(arena, kernel));
    }
    if (count > most + 1)
        strings_printf(arena, &items, "%s in %zu other kernels", share_describe(arena, unlisted), count - most);
    if (count) strings_printf(arena, &items, "%s outside its kernels", share_describe(arena, outside));
    return items;
}

const char *in_model_describe(struct arena *arena, const struct case_result *kernel) {
    if (!model_of(kernel)) return NULL;
    return arena_printf(arena, "%s of %s (%s)",
                        share_describe(arena, json_number_value(json_object_get(kernel->in_model, "share"))),
                        text_clean(arena, model_of(kernel)), calls_describe(arena, kernel->in_model));
}

const char *replacement_describe(struct arena *arena, const char *side, const char *model) {
    return arena_printf(arena, "only the %s has it; judged by %s", side, text_clean(arena, model));
}
