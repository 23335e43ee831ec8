#include "harness/suite/model.h"

const char *model_caller(struct strings settings) {
    for (size_t i = 0; i + 1 < settings.count; i += 2)
        if (text_equal(settings.items[i], MODEL_SETTING)) return settings.items[i + 1];
    return NULL;
}

static bool are_equal(struct strings a, struct strings b) {
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (!text_equal(a.items[i], b.items[i])) return false;
    return a.count == b.count;
}

bool model_holds(const struct bench_case *model, const struct bench_case *kernel) {
    const struct function *whole = &model->function, *part = &kernel->function;
    return case_is_model(model) && !case_is_model(kernel) && model->suite == kernel->suite &&
           model->threads == kernel->threads && model->cold == kernel->cold && whole->library && part->library &&
           text_equal(whole->library, part->library) && are_equal(whole->generate, part->generate) &&
           are_equal(whole->env, part->env);
}
