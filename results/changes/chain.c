/* What the stored pairs say of a head against a base with which it was not paired. They judge the mean call, so they
 * may show a slowdown that the bare times, which are of the usual call, lack. */
#include "results/changes/analysis.h"

#include "results/verdict/wording.h"

#include <math.h>

/* A case's entries along a line: those in question, from `first` on, after the earlier ones that their pairs need. */
struct stretch {
    const struct case_entry *earliest, *first, *end;
};

/* `last` is added unless it is NULL. */
static struct stretch load_stretch(const struct chain_query *query, struct arena *arena, const struct line *line,
                                   size_t from, const struct case_entry *last) {
    struct entries loaded = entries_load(line, arena, query->tracked, from > REACH ? from - REACH : 0, line->count);
    struct case_entry *items = arena_alloc(arena, loaded.count + 1, sizeof *items);
    size_t first = 0;
    for (size_t i = 0; i < loaded.count; i++) {
        items[i] = loaded.items[i];
        first += items[i].place < line->places + from;
    }
    if (last) items[loaded.count++] = *last;
    return (struct stretch){items, items + first, items + loaded.count};
}

/* What the head has and the base lacks. */
static struct stretch since_base(const struct chain_query *query, struct arena *arena) {
    const struct line *line = query->to_head;
    struct case_entry head = *query->head;
    size_t from = line->count;
    while (from && line_position(query->to_base, line->places[from - 1].id) == NOWHERE) from--;
    head.pair = packed_pair(head.result);
    head.paired_result = head.result;
    return load_stretch(query, arena, line, from, head.run->dirty ? &head : NULL);
}

static bool has_pair(const struct case_entry *entry, uint32_t metric) {
    return entry->pair && entry->pair->metric == metric;
}

/* The product of the changes that `bench-report changes` credits to these pairs. */
static struct comparison net_change(const struct chain_query *query, struct stretch stretch) {
    struct comparison net = UNCHANGED, own;
    for (const struct case_entry *entry = stretch.first; entry < stretch.end; entry++)
        if (has_pair(entry, query->metric) && pair_credit(query->to_base->project, &own, entry, stretch.earliest))
            net = ratios_times(net, own);
    return net;
}

/* Multiplies the pairs from the head back, each to its base. Gives the place of the base's line at which they arrive,
 * or NOWHERE if they break off. */
static size_t follow_pairs(const struct chain_query *query, struct comparison *product, struct stretch stretch) {
    const struct line *line = query->to_base;
    int64_t wanted = 0;
    *product = UNCHANGED;
    for (const struct case_entry *entry = stretch.end; entry-- > stretch.first;) {
        if (wanted && entry->place->tag != wanted) continue;
        if (!has_pair(entry, query->metric) || !entry->pair->base) return NOWHERE;
        *product = ratios_times(*product, pair_ratios(line->project, entry));
        wanted = entry->pair->base;
    }
    for (size_t at = line->count; wanted && at-- > 0;)
        if (line->places[at].tag == wanted) return at;
    return NOWHERE;
}

static struct comparison judge_joined(const struct chain_query *query, struct comparison net, double changed) {
    net.threshold = query->threshold;
    net.verdict = verdict_of(&net);
    if (fabs(log(net.usual_ratio / net.ratio)) <= net.threshold) net.usual_ratio = 0;
    net.reason = net.verdict == VERDICT_SLOWER ? "by the stored pairs from the base to this commit"
                                               : "the stored pairs since the base show a slowdown, but not surely";
    /* A pair that could not decide takes no slowdown back. */
    bool in_doubt = net.verdict == VERDICT_INCONCLUSIVE && fmax(net.ratio, changed) > 1 + net.threshold;
    return net.verdict == VERDICT_SLOWER || in_doubt ? net : UNCHANGED;
}

/* There is no ratio of the head to the base but that of the bare values, so that stays. */
static struct comparison doubt(const struct chain_query *query, struct comparison bare, double changed) {
    if (changed <= 1 + query->threshold || (bare.verdict != VERDICT_SAME && bare.verdict != VERDICT_FASTER))
        return bare;
    struct arena *arena = query->to_base->project->arena;
    bare.verdict = VERDICT_INCONCLUSIVE;
    bare.reason =
        arena_printf(arena, "stored pairs since the base show a cost of %s, but do not join it to this commit",
                     percent_describe(arena, changed - 1));
    return bare;
}

struct comparison heed_stored_pairs(const struct chain_query *query, struct comparison bare) {
    SCRATCH_ARENA(arena);
    struct stretch stretch = since_base(query, &arena);
    struct comparison product;
    double changed = net_change(query, stretch).ratio;
    size_t start = follow_pairs(query, &product, stretch);
    if (start == NOWHERE) return doubt(query, bare, changed);
    /* The pairs may start at an anchor from before the base. */
    struct comparison before = net_change(query, load_stretch(query, &arena, query->to_base, start + 1, NULL));
    struct comparison net = judge_joined(query, ratios_over(product, before), changed);
    bool is_worse =
        bare.verdict == VERDICT_SLOWER ? net.verdict == VERDICT_SLOWER && net.ratio > bare.ratio : net.reason != NULL;
    net.base_commit = query->base->place->id;
    net.higher_is_better = query->to_base->project->metrics[query->metric].higher_is_better;
    return is_worse ? net : bare;
}
