#include "results/verdict/models.h"

#include "results/verdict/verdict.h"

const json_t *model_kernel(const json_t *kernels, const char *name) {
    for (size_t i = 0; name && i < json_array_size(kernels); i++) {
        const char *own = json_get_text(json_array_get(kernels, i), "name");
        if (own && text_equal(own, name)) return json_array_get(kernels, i);
    }
    return NULL;
}

const char *model_of(const struct case_result *result) {
    return json_get_text(result->in_model, "case");
}

bool model_has_verdict(const struct case_result *model) {
    return model && model->status == CASE_OK && comparison_has_ratio(model->comparison);
}

bool model_judges(const struct case_result *model) {
    return model_has_verdict(model) && !model->comparison->same_code;
}

bool model_has_dropped(const json_t *kernels, const char *name) {
    return name && json_is_array(kernels) && !model_kernel(kernels, name);
}

void run_replace_vanished(struct arena *arena, struct run *run, const char *id, const char *model) {
    struct strings rest = {0};
    for (size_t i = 0; i < run->vanished.count; i++)
        if (!text_equal(run->vanished.items[i], id)) strings_push(arena, &rest, run->vanished.items[i]);
    if (rest.count == run->vanished.count) return;
    run->vanished = rest;
    if (!run->replaced) run->replaced = json_own(arena, json_object());
    json_set_text(run->replaced, id, model);
}
