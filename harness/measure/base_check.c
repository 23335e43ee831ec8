#include "harness/measure/base_check.h"

#include "base/clock.h"
#include "harness/measure/parts.h"

bool base_check_learn(struct measurement *measurement, const struct other_side *other, const char *commit,
                      struct error *err) {
    struct arena *arena = &measurement->scratch;
    struct dataset *data = &measurement->data;
    struct side *side = NULL;
    const char *name = commit ? arena_printf(arena, "commit %.12s", commit) : "the base";
    double start = clock_now();
    bool ok = measurement_load_other(measurement, &side, other, err) && side_learn(side, err);
    measurement->set_up += clock_now() - start;
    if (!ok) {
        data->unchecked =
            arena_printf(arena, "%s gave no outputs to expect: %s", name, text_until(arena, err->cause, "\n"));
        return error_ends_one_case(err);
    }
    for (struct buffer *buffer = data->buffers; buffer < data->buffers + data->count; buffer++)
        buffer->expected = dataset_find(side->data, buffer->arg->name)->expected;
    data->expects_base = name;
    data->unchecked = NULL;
    return true;
}

bool base_check_is_accepted(struct measurement *measurement, const char *earlier) {
    const char *accept = measurement->subject->bench->check.accept;
    if (!check_accepts_anew(accept, earlier)) return false;
    measurement->data.unchecked = arena_printf(&measurement->scratch, "its new outputs are accepted: %s", accept);
    return true;
}
