/* Kind "command": any program, timed whole or by the metrics that it prints. */
#include "harness/kinds/command/launch.h"
#include "harness/kinds/command/output.h"
#include "harness/measure/visits.h"

static bool read_keys(const struct scope *scope, struct function *function, struct error *err) {
    const struct output_rules *rules = NULL;
    bool ok = output_read_keys(scope, &rules, err) && launch_read(scope, function, err);
    function->details = rules;
    return ok;
}

static bool visit_program(struct visit *visit, struct error *err) {
    const struct output_rules *rules = visit->side->function->details;
    char *output = NULL;
    size_t length = 0;
    double seconds = 0;
    if (rules) visit->side->words = STRINGS(visit->arena, "stdout", MARK_OUT "/stdout");
    if (!launch_once(visit, &seconds, err)) return false;
    if (rules && !(launch_take_file(visit, &output, &length, "stdout", err) &&
                   output_read(visit->arena, &visit->result, rules, output, length, err)))
        return false;
    if (!case_metric(&visit->result, "time")) case_add_metric(visit->arena, &visit->result, MEASURED_TIME, &seconds, 1);
    return true;
}

const struct kind command_kind = {
    .name = "command",
    .keys = KEYS("command", "metrics", "expect"),
    .refused = KEYS(LAUNCH_REFUSED),
    .finds_code = true,
    .launches = true,
    .read = read_keys,
    .gather = launch_gather,
    .visit = visit_program,
};
