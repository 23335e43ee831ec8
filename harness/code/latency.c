#include "harness/code/latency.h"

#include <math.h>

/* A chain may take several iterations to come round. The second half of these shows its steady growth. */
enum { ITERATIONS = 8, MOST_PLACES = 64 };
static const double LOAD_CYCLES = 5;

/* The cycle at which each value is ready. */
struct schedule {
    double registers[REGISTER_COUNT];
    const struct instruction *stores[MOST_PLACES]; /* one for each fixed place that the loop writes */
    double places[MOST_PLACES];
    size_t place_count;
    double last;
};

static double cycles_of(const struct instruction *instruction) {
    static const double by_class[CLASS_COUNT] = {
        [CLASS_INTEGER] = 1, [CLASS_FLOAT] = 4,   [CLASS_SHUFFLE] = 2, [CLASS_DIVIDE] = 13,
        [CLASS_ROOT] = 15,   [CLASS_GATHER] = 20, [CLASS_CONVERT] = 5, [CLASS_ATOMIC] = 10,
    };
    const char *name = instruction->mnemonic;
    if (strstr(name, "and") || strstr(name, "or") || strstr(name, "blend")) return 1;
    bool multiplies = strstr(name, "mul") || strstr(name, "madd") || strstr(name, "crc") || strstr(name, "pdp");
    return instruction->class == CLASS_INTEGER && multiplies ? 3 : by_class[instruction->class];
}

static double *place_of(struct schedule *schedule, const struct instruction *access) {
    for (size_t i = 0; (access->loads || access->stores) && i < schedule->place_count; i++) {
        const struct instruction *store = schedule->stores[i];
        if (store->address_reads == access->address_reads &&
            (store->target ? store->target == access->target : store->displacement == access->displacement))
            return &schedule->places[i];
    }
    return NULL;
}

static double ready_at(const struct schedule *schedule, register_set registers) {
    double latest = 0;
    for (; registers; registers &= registers - 1)
        latest = fmax(latest, schedule->registers[__builtin_ctzll(registers)]);
    return latest;
}

static void issue(struct schedule *schedule, const struct instruction *instruction) {
    double start = ready_at(schedule, instruction->reads), *place = place_of(schedule, instruction);
    if (instruction->loads)
        start = fmax(start, fmax(ready_at(schedule, instruction->address_reads), place ? *place : 0) + LOAD_CYCLES);
    double done = start + cycles_of(instruction);
    /* Pushes, pops and calls move the stack pointer at no cost. */
    for (register_set left = instruction->writes & ~(register_set)STACK_POINTER; left; left &= left - 1)
        schedule->registers[__builtin_ctzll(left)] = done;
    if (place && instruction->stores) *place = done;
    schedule->last = fmax(schedule->last, done);
}

double latency_of_loop(const struct instruction *const *body, size_t count) {
    struct schedule schedule = {0};
    register_set changed = 0;
    double halfway = 0;
    for (size_t i = 0; i < count; i++) changed |= body[i]->writes & ~(register_set)STACK_POINTER;
    for (size_t i = 0; i < count && schedule.place_count < MOST_PLACES; i++)
        if (body[i]->stores && !body[i]->ends_block && !(body[i]->address_reads & changed) &&
            !place_of(&schedule, body[i]))
            schedule.stores[schedule.place_count++] = body[i];
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        if (2 * iteration == ITERATIONS) halfway = schedule.last;
        for (size_t i = 0; i < count; i++) issue(&schedule, body[i]);
    }
    return 2 * (schedule.last - halfway) / ITERATIONS;
}
