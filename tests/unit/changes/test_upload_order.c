/* Random histories, stored in order and analysed once, and stored in a random order and analysed on the way.
 * PLUMBLINE_SEEDS tries more of them. */
#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "results/changes/changes.h"
#include "results/runfile/run.h"
#include "results/store/records.h"

#include "tests/unit/test.h"

enum { CASES = 3, USUAL_SEEDS = 3, ANALYSES = 14 };
static const char *const CASE_IDS[CASES] = {"s/paired", "s/plain/n=1", "t/flaky"};

struct fake_commit {
    const char *id, *branch;
    const struct fake_commit *parent, *merged, *base, *anchor;
    int64_t depth, time;
    double level[CASES];
};

struct world {
    struct arena arena;
    struct random random;
    struct strings lines; /* run files and records */
    int64_t clock;
    const char *kernel;
};

static bool chance(struct world *world, double share) {
    return random_unit(&world->random) < share;
}

static void add_case(struct world *world, struct run *run, const struct fake_commit *commit, size_t index) {
    struct arena *arena = &world->arena;
    struct case_result *result = ARENA_PUSH(arena, run->cases, run->case_count);
    double value = commit->level[index] * (1 + 0.02 * (random_unit(&world->random) - 0.5));
    *result =
        (struct case_result){CASE_IDS[index], .status = index == 2 && chance(world, 0.04) ? CASE_CRASHED : CASE_OK};
    case_add_metric(arena, result, (struct metric_def){"time", .unit = "s"}, &value, 1);
    if (index || !commit->anchor) return;
    double ratio = commit->level[0] / commit->anchor->level[0];
    enum verdict verdict = ratio > 1 ? VERDICT_SLOWER : ratio < 1 ? VERDICT_FASTER : VERDICT_SAME;
    result->comparison = arena_alloc(arena, 1, sizeof *result->comparison);
    *result->comparison = (struct comparison){chance(world, 0.1) ? VERDICT_INCONCLUSIVE : verdict,
                                              ratio,
                                              ratio * 0.998,
                                              ratio * 1.002,
                                              .threshold = 0.005,
                                              .layout_only = chance(world, 0.2),
                                              .base_commit = commit->anchor->id};
}

static void add_record(struct world *world, struct record record) {
    record.id = arena_printf(&world->arena, "record-%zu", world->lines.count);
    record.time = clock_format_utc(&world->arena, world->clock++);
    record.project = "p";
    strings_push(&world->arena, &world->lines, record_format(&world->arena, &record));
}

static struct run_commit describe(struct world *world, const struct fake_commit *commit) {
    struct arena *arena = &world->arena;
    struct run_commit told = {commit->id, .time = clock_format_utc(arena, commit->time), .branch = commit->branch,
                              .dirty = chance(world, 0.03)};
    if (commit->parent) strings_push(arena, &told.parents, commit->parent->id);
    if (commit->merged) strings_push(arena, &told.parents, commit->merged->id);
    if (chance(world, 0.2)) return told; /* a shallow clone */
    told.depth = commit->depth;
    told.merge_base = commit->base->id;
    for (const struct fake_commit *at = commit->parent; at && told.ancestors.count < 3; at = at->parent)
        strings_push(arena, &told.ancestors, at->id);
    return told;
}

static void measure(struct world *world, const struct fake_commit *commit) {
    struct arena *arena = &world->arena;
    struct run run = {arena_printf(arena, "run-%zu", world->lines.count), "p", chance(world, 0.9) ? "lab" : "spare",
                      .started = clock_format_utc(arena, world->clock++), .commit = describe(world, commit)};
    run.environment =
        json_own(arena, json_pack("{ssss}", "kernel", world->kernel, "cpu", chance(world, 0.05) ? "B" : "A"));
    run.partial = chance(world, 0.05);
    if (chance(world, 0.01)) run.commit.id = NULL;
    for (size_t i = 0; i < CASES; i++)
        if (chance(world, 0.97)) add_case(world, &run, commit, i);
    strings_push(arena, &world->lines, run_format(arena, &run));
    if (chance(world, 0.01)) add_record(world, (struct record){RECORD_WITHDRAW, .run = run.id});
    if (chance(world, 0.2))
        add_record(world,
                   (struct record){RECORD_TRIAGE, .change = run.id, .machine = "lab", .case_id = CASE_IDS[1],
                                   .metric = "time", .commit = commit->id, .worse = true, .state = TRIAGE_EXPECTED});
}

static const struct fake_commit *commit_on(struct world *world, const struct fake_commit *parent, const char *branch,
                                           const struct fake_commit *merged) {
    struct fake_commit *commit = arena_alloc(&world->arena, 1, sizeof *commit);
    *commit =
        (struct fake_commit){arena_printf(&world->arena, "%016llx", (unsigned long long)random_next(&world->random)),
                             branch,
                             parent,
                             merged,
                             .depth = parent ? parent->depth + 1 : 1,
                             .time = world->clock++};
    commit->base = text_equal(branch, "main") ? commit : parent->base;
    commit->anchor = parent && parent->anchor && chance(world, 0.5) ? parent->anchor : parent;
    for (size_t i = 0; i < CASES; i++) {
        commit->level[i] = parent ? parent->level[i] : 1;
        if (chance(world, 0.04)) commit->level[i] *= chance(world, 0.5) ? 1.03 : 0.8;
        if (chance(world, 0.01)) commit->level[i] *= 1.5;
    }
    if (chance(world, 0.01)) world->kernel = commit->id;
    for (int runs = 0; chance(world, runs ? 0.15 : 0.9); runs++) measure(world, commit);
    return commit;
}

/* Long enough for several blocks of the analysis. */
static void make_history(struct world *world) {
    const struct fake_commit *tip = commit_on(world, NULL, "main", NULL), *side = tip;
    for (int64_t length = 200 + (int64_t)random_below(&world->random, 200); tip->depth < length;) {
        if (chance(world, 0.01) && tip->depth > 3) tip = tip->parent->parent; /* a force-push */
        if (chance(world, 0.1)) side = commit_on(world, chance(world, 0.3) ? tip : side, "side", NULL);
        tip = commit_on(world, tip, "main", side->base != side && chance(world, 0.03) ? side : NULL);
    }
    if (chance(world, 0.5)) add_record(world, (struct record){RECORD_RENAME, .case_id = "s/plain", .to = "u/simple"});
    if (chance(world, 0.5)) add_record(world, (struct record){RECORD_RENAME, .machine = "spare", .to = "lab"});
    if (chance(world, 0.3)) add_record(world, (struct record){RECORD_RENAME, .case_id = "s/plain", .to = "s/plain"});
}

static struct strings list_changes(struct world *world, struct store *store) {
    struct strings found = {0};
    struct error err;
    for (size_t i = 0; i < 2; i++) {
        struct changes changes;
        assert_ok(
            changes_list(store, &world->arena, &changes, &(struct change_query){.branch = i ? "side" : NULL}, &err),
            &err);
        for (size_t j = 0; j < changes.count; j++)
            strings_push(&world->arena, &found,
                         json_format(&world->arena, json_own(&world->arena, change_json(&changes.items[j]))));
    }
    return found;
}

/* Most analyses come near the end, where a late run changes a small part of a long history. */
static struct strings changes_after_storing(struct world *world, bool on_the_way) {
    struct error err;
    struct store *store = NULL;
    char *folder = mkdtemp(arena_strdup(&world->arena, P_tmpdir "/plumbline-order-XXXXXX"));
    struct arena store_arena = {0};
    assert_ok(store_open(&store_arena, &store, folder, STORE_WRITABLE, &err) && store_begin_batch(store, &err), &err);
    for (size_t i = 0, count = world->lines.count; i < count; i++) {
        enum store_outcome outcome;
        const char *line = world->lines.items[i];
        assert_ok(store_restore_line(store, &outcome, line, strlen(line), &err), &err);
        if (on_the_way && (i + ANALYSES > count || chance(world, 0.01))) assert_ok(changes_analyse(store, &err), &err);
    }
    struct strings found = list_changes(world, store);
    arena_free(&store_arena);
    assert_ok(file_remove_tree(folder, &err), &err);
    return found;
}

static void swap(struct strings lines, size_t a, size_t b) {
    const char *held = lines.items[a];
    lines.items[a] = lines.items[b];
    lines.items[b] = held;
}

TEST(any_order_of_uploading_gives_the_same_changes) {
    const char *asked = getenv("PLUMBLINE_SEEDS");
    for (uint64_t seed = 1; seed <= (asked ? strtoull(asked, NULL, 10) : USUAL_SEEDS); seed++) {
        struct world world = {.random = {seed}, .clock = 1700000000, .kernel = "6.1"};
        make_history(&world);
        struct strings expected = changes_after_storing(&world, false);
        assert_true(expected.count >= 20);
        /* Odd seeds shuffle all; even ones hold a few back, and so end with runs at the tip too. */
        for (size_t i = world.lines.count; i > 1; i--)
            if (seed % 2 || (i + ANALYSES > world.lines.count && chance(&world, 0.5)))
                swap(world.lines, i - 1, random_below(&world.random, i));
        struct strings found = changes_after_storing(&world, true);
        for (size_t i = 0; i < expected.count && i < found.count; i++)
            if (!text_equal(expected.items[i], found.items[i]))
                fail_msg("seed %llu:\n%s%s", (unsigned long long)seed, expected.items[i], found.items[i]);
        assert_int_equal(found.count, expected.count);
        arena_free(&world.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_order_of_uploading_gives_the_same_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
