#include "harness/measure/counts.h"

#include "harness/code/instruction.h"
#include "harness/measure/parts.h"
#include "harness/measure/set_up.h"
#include "harness/suite/kind.h"

#include <sys/mman.h>
#include <sys/personality.h>
#include <unistd.h>

/* Free in every Linux address space of 47 bits or more. The sets of the larger caches depend on it. */
static const uintptr_t BUFFERS_ADDRESS = 0x200000000000;
/* A counted call may take so many seconds, and so many times as long as a plain one, before it is taken to hang. */
static const double LEAST_PATIENCE = 30, MOST_SLOWDOWN = 2000;
/* Where hwloc knows only a cache's size. */
enum { USUAL_WAYS = 8, USUAL_LINE = 64 };
enum { MOST_THREADED_CALLS = 4 };

/* The data caches of the side's first CPU: the first two levels and the last. */
static void describe_caches(struct count_plan *plan, const struct side *side) {
    unsigned cpu = (unsigned)hwloc_bitmap_first(side->placement->cpus);
    plan->line_bytes = USUAL_LINE;
    for (hwloc_obj_t part = hwloc_get_pu_obj_by_os_index(side->topology->hwloc, cpu); part; part = part->parent) {
        if (!hwloc_obj_type_is_dcache(part->type)) continue;
        const struct hwloc_cache_attr_s *cache = &part->attr->cache;
        bool is_first = !plan->level_count;
        if (is_first && __builtin_popcount(cache->linesize) == 1) plan->line_bytes = cache->linesize;
        if (cache->size < plan->line_bytes || (is_first && cache->depth != 1)) return;
        unsigned ways = cache->associativity > 0 ? (unsigned)cache->associativity : USUAL_WAYS;
        plan->level_count += plan->level_count < MOST_CACHE_LEVELS;
        plan->levels[plan->level_count - 1] = (struct cache_shape){cache->size, ways};
    }
}

struct counting {
    struct arena *arena;
    struct side *side;
    struct pages pages;
    struct count_plan plan;
    double timeout;
    unsigned calls;
    bool is_threaded;
};

static bool check_call(struct counting *counting, struct error *err) {
    unsigned round = counting->calls++ % 2;
    return verify_outputs(&counting->pages, counting->side->data, round, err);
}

static bool read_report(struct counting *counting, struct counts *counts, int file, struct error *err) {
    SCRATCH_ARENA(scratch);
    off_t length = lseek(file, 0, SEEK_END);
    char *report = arena_alloc(&scratch, length > 0 ? (size_t)length : 1, 1);
    if (length < 0 || pread(file, report, (size_t)length, 0) != length)
        return fail_errno(err, "cannot read the counts");
    return counts_parse(counting->arena, counts, &counting->is_threaded, report, (size_t)length) ||
           fail(err, ERR_FAILED, "its counts are damaged");
}

static bool count_call(struct counting *counting, struct counts *counts, struct error *err) {
    int file = memfd_create("plumbline-counts", MFD_CLOEXEC);
    if (file < 0) return fail_errno(err, "cannot make a file for the counts");
    pages_poison(&counting->pages, counting->side->data, counting->calls % 2);
    bool ok = (write(file, &counting->plan, sizeof counting->plan) == sizeof counting->plan ||
               fail_errno(err, "cannot write to the file for the counts")) &&
              worker_ask_with_file(&counting->side->worker, (struct request){.operation = OP_COUNT}, file,
                                   counting->timeout, err) &&
              read_report(counting, counts, file, err);
    close(file);
    return ok && (counts->absent || check_call(counting, err));
}

/* The first warms the model. Threads may wait for each other in code that is counted, so their calls must agree. */
static bool count_calls(struct counting *counting, struct counts *counts, struct error *err) {
    if (!count_call(counting, counts, err)) return false;
    for (size_t calls = 1; !counts->absent; calls++) {
        uint64_t before = counts->instructions;
        if (!count_call(counting, counts, err)) return false;
        counts->call_before = before;
        if (counts->absent || !counting->is_threaded || counts->instructions == before) break;
        if (calls + 1 == MOST_THREADED_CALLS)
            *counts = (struct counts){.absent = "its threads execute another number of instructions in each call, as "
                                                "when they spin in its own code"};
    }
    if (!counts->absent && !counts->instructions)
        *counts = (struct counts){.absent = "none of its code was seen to run"};
    return verify_untouched(&counting->pages, counting->side->data, true, err);
}

/* For kernels whose work depends on addresses, as in a table of pointers. Containers often refuse this; the worker
 * makes do without it for all others. */
static bool start_at_fixed_addresses(struct side *side, const struct pages *pages, struct error *err) {
    static const unsigned long ONLY_ASK = 0xffffffff;
    int usual = personality(ONLY_ASK);
    bool is_changed = usual >= 0 && personality((unsigned long)usual | ADDR_NO_RANDOMIZE) >= 0;
    bool ok = side_start(side, pages, err);
    if (is_changed) personality((unsigned long)usual);
    return ok;
}

/* It shows whether the kernel works at all, and does what only a first call does. */
static bool call_plainly(struct counting *counting, struct error *err) {
    struct side *side = counting->side;
    SCRATCH_ARENA(scratch);
    side->words = STRINGS(&scratch, "count_module", worker_sibling(&scratch, "bench-count.so"));
    pages_load(&counting->pages, side->data);
    pages_poison(&counting->pages, side->data, 0);
    bool ok = start_at_fixed_addresses(side, &counting->pages, err) && side_call(side, err) &&
              check_call(counting, err) && verify_untouched(&counting->pages, side->data, true, err);
    side->words = (struct strings){0};
    counting->timeout = LEAST_PATIENCE + MOST_SLOWDOWN * side->worker.reply.run.wall;
    return ok;
}

static bool become_absent(struct arena *arena, struct counts *counts, const char *context, const struct error *err) {
    if (!error_ends_one_case(err)) return false;
    *counts = (struct counts){.absent = arena_printf(arena, "%s%s", context, text_until(arena, err->cause, "\n"))};
    return true;
}

const char *counts_refusal(struct arena *arena, const struct kind *kind) {
    return kind->run ? arena_printf(arena, "kind %s is not called as a function", kind->name) : instructions_absent();
}

static bool take(struct arena *arena, struct counts *counts, struct side *side, struct count_plan plan,
                 struct error *err) {
    *counts = (struct counts){.absent = counts_refusal(arena, side->program->kind)};
    if (counts->absent) return true;
    describe_caches(&plan, side);
    if (plan.caches_only && plan.level_count > 2) {
        plan.levels[1] = plan.levels[plan.level_count - 1];
        plan.level_count = 2;
    }
    if (!plan.level_count) plan.model_seconds = 0;
    struct counting counting = {arena, side, .plan = plan};
    if (!pages_open(&counting.pages, pages_lay_out(&side->data, 1, false), side->topology, side->placement, err))
        return false;
    counting.pages.worker_address = BUFFERS_ADDRESS;
    bool ok = call_plainly(&counting, err)
                  ? count_calls(&counting, counts, err) || become_absent(arena, counts, "only while counted, ", err)
                  : err->kind == ERR_SKIPPED && become_absent(arena, counts, "", err);
    ok = ok && (counts->absent || side_tear_down(side, err));
    side_stop(side);
    pages_close(&counting.pages);
    if (!plan.level_count) counts->inexact = "hwloc does not know this machine's caches";
    if (!counts->inexact && counts->modelled_share < 1) counts->inexact = "the model saw only a part of the call";
    return ok;
}

bool counts_take(struct arena *arena, struct counts *counts, struct side *side, double model_seconds,
                 struct error *err) {
    return take(arena, counts, side, (struct count_plan){.model_seconds = model_seconds}, err);
}

bool counts_take_caches(struct arena *arena, struct counts *counts, struct side *side, double model_seconds,
                        struct error *err) {
    return take(arena, counts, side, (struct count_plan){.model_seconds = model_seconds, .caches_only = true}, err);
}
