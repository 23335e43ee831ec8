#include "harness/jobs/models.h"

#include "harness/measure/kernel_times.h"
#include "harness/suite/model.h"
#include "results/verdict/models.h"

bool models_list_kernels(struct measurement *measurement, struct error *err) {
    struct case_result *result = measurement->result;
    if (!case_is_model(measurement->subject->bench)) return true;
    struct side *side = subject_side(&measurement->scratch, measurement->subject, measurement->lab, &measurement->data);
    if (kernel_times_take(measurement->arena, &result->kernels, side, err)) return true;
    if (!error_ends_one_case(err)) return false;
    strings_printf(measurement->arena, &result->notes, "the shares of its kernels are not known: %s",
                   text_clean(measurement->arena, text_until(measurement->arena, err->cause, "\n")));
    return true;
}

static const struct bench_case *case_of(const struct revision *revision, const char *id) {
    for (size_t i = 0; i < revision->task_count; i++)
        if (text_equal(revision->tasks[i].bench->id, id)) return revision->tasks[i].bench;
    return NULL;
}

const struct case_result *models_find(const struct run *run, const struct revision *revision,
                                      const struct bench_case *bench) {
    const struct case_result *found = NULL;
    for (size_t i = 0; i < run->case_count && !model_judges(found); i++) {
        const struct case_result *model = &run->cases[i];
        if (model_kernel(model->kernels, bench->function.symbol) && (!found || model_judges(model)) &&
            model_holds(case_of(revision, model->id), bench))
            found = model;
    }
    return found;
}

void models_place_kernel(struct case_result *result, const struct run *run, const struct revision *revision,
                         const struct bench_case *bench) {
    const struct case_result *model = result->status == CASE_OK ? models_find(run, revision, bench) : NULL;
    if (!model) return;
    result->in_model = json_own(revision->arena, json_deep_copy(model_kernel(model->kernels, bench->function.symbol)));
    json_set_text(result->in_model, "case", model->id);
    result->replaced |= result->unanchored && model_judges(model);
}

bool models_replace_vanished(struct run *run, struct measurement *measurement, const struct subject *base,
                             struct error *err) {
    const struct case_result *model = measurement->result;
    const struct suite *suite = base->bench->suite;
    struct side *side = NULL;
    json_t *before = NULL;
    if (!run->vanished.count || !model->kernels || !model_judges(model) || !case_is_model(base->bench)) return true;
    if (!measurement_load_other(measurement, &side, &(struct other_side){.subject = base}, err) ||
        !kernel_times_take(&measurement->scratch, &before, side, err))
        return error_ends_one_case(err);
    for (const struct bench_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
        if (model_holds(base->bench, bench) && model_kernel(before, bench->function.symbol) &&
            model_has_dropped(model->kernels, bench->function.symbol))
            run_replace_vanished(measurement->arena, run, bench->id, model->id);
    return true;
}
