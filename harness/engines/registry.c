#include "base/suggest.h"
#include "harness/engines/engines.h"

extern const struct engine batches_engine, counters_engine, gbench_engine, processes_engine;

static const struct engine *const engines[] = {&batches_engine, &counters_engine, &gbench_engine, &processes_engine};

static const struct engine *find(const char *name) {
    for (size_t i = 0; i < ARRAY_LEN(engines); i++)
        if (text_equal(engines[i]->name, name)) return engines[i];
    return NULL;
}

bool engines_install(struct arena *arena, struct lab *lab, const char *name, struct error *err) {
    struct strings choices = STRINGS(arena, "builtin", COUNT_ENGINE);
    for (size_t i = 0; i < ARRAY_LEN(engines); i++)
        if (engines[i]->replaces) strings_push(arena, &choices, engines[i]->name);
    lab->find_engine = find;
    lab->chosen_engine = find(name);
    lab->counts = text_equal(name, COUNT_ENGINE);
    if (strings_contain(choices, name)) return true;
    error_set(err, ERR_INPUT, "unknown engine \"%s\"", name);
    return suggest_hint(err, name, choices);
}
