/* check = "base" in a stored run. The anchor moves with every change of speed, so checking against it would let small
 * changes of the outputs add up. One kept build sets them instead, until the suite accepts others. */
#include "harness/jobs/parts.h"
#include "harness/measure/base_check.h"
#include "results/verdict/verdict.h"

static bool learn_from(const struct anchored_case *own, const struct kept_build *kept, struct error *err) {
    struct measurement *measurement = own->measurement;
    struct other_side side = {0};
    if (!anchored_open_program(own, &side, kept, err)) return false;
    if (side.program) return base_check_learn(measurement, &side, kept->commit, err);
    measurement->data.unchecked =
        arena_printf(&measurement->scratch, "the files of commit %.12s are gone", kept->commit);
    return true;
}

bool anchored_expect_base(const struct anchored_case *own, bool *sets_outputs, struct error *err) {
    struct measurement *measurement = own->measurement;
    const struct dataset *data = &measurement->data;
    const struct kept_build *outputs = own->plan.outputs, *previous = own->plan.previous;
    *sets_outputs = measurement->subject->bench->check.kind == CHECK_BASE;
    const struct kept_build *nearest = previous ? previous : own->plan.edited;
    if (!*sets_outputs || !nearest || base_check_is_accepted(measurement, nearest->accept)) return true;
    if (!previous) {
        measurement->data.unchecked = WORKLOAD_EDITED;
        return true;
    }
    if (outputs && !learn_from(own, outputs, err)) return false;
    *sets_outputs = false;
    if (data->expects_base || outputs == previous) return true;
    const char *problem = outputs ? data->unchecked : NULL;
    if (!learn_from(own, previous, err)) return false;
    *sets_outputs = data->expects_base != NULL;
    if (problem && data->expects_base)
        strings_push_once(
            measurement->arena, &measurement->result->notes,
            text_clean(measurement->arena, arena_printf(&measurement->scratch, "it was checked against %s, as %s",
                                                        data->expects_base, problem)));
    return true;
}
