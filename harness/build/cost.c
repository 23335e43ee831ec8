#include "harness/build/cost.h"

#include <math.h>

const char *cost_report_path(const struct making *making) {
    return path_join(making->arena, making->scratch, "usage.json");
}

static struct build_cost cost_read(const json_t *object) {
    struct build_cost cost = {json_get_number(object, "cpu_time"), json_get_number(object, "peak_memory"), .steps = 1};
    return cost.cpu_time >= 0 && cost.peak_memory > 0 ? cost : (struct build_cost){.steps = 1};
}

/* The parts run one after another. */
static void add(struct build_cost *cost, struct build_cost part) {
    bool is_known = part.peak_memory > 0 && (!cost->steps || cost->peak_memory > 0);
    cost->cpu_time = is_known ? cost->cpu_time + part.cpu_time : 0;
    cost->peak_memory = is_known ? fmax(cost->peak_memory, part.peak_memory) : 0;
    cost->steps++;
}

void cost_collect(struct making *making) {
    const char *path = cost_report_path(making);
    json_t *report = NULL, *earlier = json_object_get(making->step.facts, "cost");
    struct build_cost cost = earlier ? cost_read(earlier) : (struct build_cost){0};
    json_read_file(making->arena, &report, path, ERROR_IGNORED);
    if (!file_remove_tree(path, ERROR_IGNORED)) report = NULL;
    add(&cost, cost_read(report));
    json_object_set_new(making->step.facts, "cost",
                        json_pack("{sfsf}", "cpu_time", cost.cpu_time, "peak_memory", cost.peak_memory));
}

void cost_add_step(struct build_cost *cost, const struct step *step) {
    SCRATCH_ARENA(arena);
    add(cost, cost_read(json_object_get(step->facts, "cost")));
    cost->id = hash_strings(STRINGS(&arena, cost->id.hex, step->out));
}

const char *cost_why_absent(const struct build_cost *cost) {
    if (cost->peak_memory > 0) return NULL;
    return cost->steps ? "its cached build has no record of it" : "the suite neither generates nor compiles it";
}
