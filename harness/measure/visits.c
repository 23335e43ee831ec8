#include "harness/measure/visits.h"

#include "base/clock.h"
#include "base/random.h"
#include "harness/measure/result.h"
#include "harness/measure/sampler.h"
#include "harness/measure/threads.h"
#include "harness/suite/kind.h"
#include "results/verdict/roles.h"

#include <math.h>

enum { MOST_VISITS_ALONE = 100, MOST_SAMPLES = 10000 };
/* A first visit that took longer than this was not slowed much by cold caches, and is too dear to drop. */
static const double LONGEST_WARM_UP = 0.5;
static const double LONGEST_VISIT = 0.2;

/* The visits to one build. */
struct guest_book {
    struct arena *arena; /* the result's */
    struct side *side;
    struct case_result *result; /* NULL where only the deciding metric is wanted */
    struct metric *metrics;
    size_t metric_count, visits;
    struct metric decider; /* of the last visit, without samples */
    bool warm;
};

static json_t *keep(struct arena *arena, json_t *value) {
    return value ? json_own(arena, json_incref(value)) : NULL;
}

static void record_first(const struct guest_book *book, const struct visit *visit) {
    struct case_result *result = book->result;
    const struct case_result *first = &visit->result;
    struct strings bindings = {0};
    hwloc_bitmap_t obtained = bitmap_new(visit->arena);
    threads_read_back(visit->arena, &bindings, obtained, book->side->topology, book->side->worker.process.pid);
    result->placement = placement_read(
        book->arena, json_own(book->arena, first->placement ? placement_json(first->placement) : json_object()));
    result->placement->cpus = bitmap_indices(book->arena, obtained);
    result->checked = first->checked;
    result->emulated = first->emulated;
    result->absent = keep(book->arena, first->absent);
    result->aie = keep(book->arena, first->aie);
    if (first->toolchain)
        result->toolchain = toolchain_read(book->arena, json_own(book->arena, toolchain_json(first->toolchain)));
    for (size_t i = 0; i < first->notes.count; i++)
        strings_push(book->arena, &result->notes, arena_strdup(book->arena, first->notes.items[i]));
}

static struct metric name_of(struct arena *arena, const struct metric *metric) {
    struct metric copy = {metric->def, .value = metric->value};
    copy.def.name = arena_strdup(arena, metric->def.name);
    copy.def.unit = arena_strdup(arena, metric->def.unit);
    return copy;
}

/* A program may print a metric of that name too, which is then one like any other. */
static bool is_device_cycles(const struct guest_book *book, const struct metric *metric) {
    return metric && book->side->program->kind->on_device && text_equal(metric->def.name, "cycles");
}

static void record_metric(struct guest_book *book, const struct metric *metric) {
    size_t at = 0;
    while (at < book->metric_count && !text_equal(book->metrics[at].def.name, metric->def.name)) at++;
    if (at == book->metric_count)
        *ARENA_PUSH(book->arena, book->metrics, book->metric_count) = name_of(book->arena, metric);
    struct metric *all = &book->metrics[at];
    bool each = is_device_cycles(book, metric) && metric->sample_count;
    for (size_t i = 0; i < (each ? metric->sample_count : 1) && all->sample_count < MOST_SAMPLES; i++)
        *ARENA_PUSH(book->arena, all->samples, all->sample_count) = each ? metric->samples[i] : metric->value;
}

static void record(struct guest_book *book, const struct visit *visit) {
    book->decider = name_of(book->arena, deciding_metric(&visit->result));
    if (book->result && !book->visits) record_first(book, visit);
    for (size_t i = 0; book->result && i < visit->result.metric_count; i++)
        record_metric(book, &visit->result.metrics[i]);
    book->visits++;
}

static bool visit_once(struct guest_book *book, double seconds, struct error *err) {
    struct arena scratch = {0};
    struct pages pages = {0};
    struct side *side = book->side;
    struct visit visit = {&scratch, side, &pages, .seconds = seconds};
    double start = clock_now();
    bool ok = pages_open(&pages, pages_lay_out(side->data, NULL), side->topology, side->placement, err);
    if (ok) pages_load(&pages, side->data);
    ok = ok && side->program->kind->visit(&visit, err);
    if (ok && (book->warm || clock_now() - start > LONGEST_WARM_UP)) record(book, &visit);
    book->warm = true;
    side_stop(side);
    side->words = (struct strings){0};
    pages_close(&pages);
    arena_free(&scratch);
    return ok;
}

static bool pay_visit(struct guest_book *book, double seconds, struct error *err) {
    for (size_t before = book->visits; book->visits == before;)
        if (!visit_once(book, seconds, err)) return false;
    return true;
}

static void close_book(const struct guest_book *book) {
    for (size_t i = 0; i < book->metric_count; i++) {
        const struct metric *all = &book->metrics[i];
        case_add_metric(book->arena, book->result, all->def, all->samples, all->sample_count);
    }
    book->result->sampling = json_own(book->arena, json_pack("{sI}", "processes", (json_int_t)book->visits));
}

bool visits_sample(struct arena *arena, struct case_result *result, struct side *side, double deadline,
                   struct error *err) {
    struct guest_book book = {arena, side, .result = result};
    double seconds = fmin(LONGEST_VISIT, (deadline - clock_now()) / 12), last = 0;
    while (book.visits < LEAST_PROCESSES || (book.visits < MOST_VISITS_ALONE && clock_now() + last <= deadline)) {
        double start = clock_now();
        if (!pay_visit(&book, seconds, err)) return false;
        last = clock_now() - start;
    }
    close_book(&book);
    return true;
}

static bool check_deciders(const struct metric *base, const struct metric *head, struct error *err) {
    if (!text_equal(base->def.name, head->def.name) || !text_equal(base->def.unit, head->def.unit))
        return fail(err, ERR_FAILED, "it reports %s in %s, not %s in %s", base->def.name, base->def.unit,
                    head->def.name, head->def.unit);
    return (base->value > 0 && head->value > 0) ||
           fail(err, ERR_FAILED, "a ratio needs values above 0, and %s went from %g to %g", head->def.name, base->value,
                head->value);
}

bool visits_pair(struct arena *arena, struct case_result *result, struct pairing *pairing, double deadline,
                 struct error *err) {
    struct guest_book books[] = {[BASE] = {arena, pairing->sides[BASE], .decider.def = {"", .unit = ""}},
                                 [HEAD] = {arena, pairing->sides[HEAD], result, .decider.def = {"", .unit = ""}}};
    const struct metric *base = &books[BASE].decider, *head = &books[HEAD].decider;
    struct random random = random_from_text(hash_random_hex(arena, 8));
    /* Many short visits see less of the machine's drift than few long ones. */
    double start = clock_now(), seconds = fmin(LONGEST_VISIT, (deadline - start) / 200);
    for (bool enough = false; !enough;) {
        int first = (int)random_below(&random, 2);
        for (int i = 0; i < 2; i++) {
            if (pay_visit(&books[first ^ i], seconds, err)) continue;
            pairing->base_failed = (first ^ i) == BASE && error_ends_one_case(err);
            return false;
        }
        pairing->base_failed = !check_deciders(base, head, err);
        if (pairing->base_failed) return false;
        double now = clock_now(), usual = (now - start) / (double)books[HEAD].visits;
        double cost = log(head->value / base->value) * (head->def.higher_is_better ? -1 : 1);
        enough = judge_add(&pairing->judge, cost, now + 1.5 * usual > deadline);
    }
    pairing->judge.comparison.metric = head->def.name;
    pairing->judge.comparison.higher_is_better = head->def.higher_is_better;
    if (result) close_book(&books[HEAD]);
    return true;
}
