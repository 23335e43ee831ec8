#include "harness/measure/kernel_times.h"

#include <math.h>
#include <stdlib.h>

/* The first call of a new VM fills its pool of memory, so one is never enough. */
static const double SECONDS = 0.03, LEAST_CALLS = 2, MOST_CALLS = 1000;

struct kernel_time {
    const char *name;
    long long calls;
    double nanoseconds;
};

static int longest_first(const void *left, const void *right) {
    const struct kernel_time *a = left, *b = right;
    if (a->nanoseconds == b->nanoseconds) return strcmp(a->name, b->name);
    return a->nanoseconds > b->nanoseconds ? -1 : 1;
}

static json_t *parse(struct arena *arena, const struct reply *reply) {
    SCRATCH_ARENA(scratch);
    char *rest = arena_strndup(&scratch, reply->text, reply->count);
    double whole = fmax(1, strtod(rest, &rest));
    struct strings lines = strings_split(&scratch, rest, "\n");
    struct kernel_time *times = arena_alloc(&scratch, lines.count + 1, sizeof *times);
    for (size_t i = 0; i < lines.count; i++) {
        times[i].calls = strtoll(lines.items[i], &rest, 10);
        times[i].nanoseconds = strtod(rest, &rest);
        times[i].name = text_trim(rest);
    }
    qsort(times, lines.count, sizeof *times, longest_first);
    json_t *kernels = json_own(arena, json_array());
    for (const struct kernel_time *time = times; time < times + lines.count; time++)
        json_array_append_new(kernels, json_pack("{sosIsf}", "name", json_text(time->name), "calls", time->calls,
                                                 "share", round(1e6 * time->nanoseconds / whole) / 1e6));
    return kernels;
}

static bool ask(struct side *side, struct error *err) {
    double calls = fmax(LEAST_CALLS, fmin(MOST_CALLS, SECONDS / side_own_seconds(side, 0)));
    return worker_ask(&side->worker, (struct request){OP_KERNELS, .batches = 1, .calls = (uint64_t)calls},
                      LEAST_CALLS * side->timeout, err);
}

bool kernel_times_take(struct arena *arena, json_t **kernels, struct side *side, struct error *err) {
    struct pages pages = {0};
    if (!pages_open(&pages, pages_lay_out(&side->data, 1, false), side->topology, side->placement, err)) return false;
    pages_load(&pages, side->data);
    bool ok = side_start(side, &pages, err) && side_call(side, err) && ask(side, err);
    if (ok) *kernels = parse(arena, &side->worker.reply);
    side_stop(side);
    pages_close(&pages);
    return ok;
}
