#include "base/random.h"
#include "results/commit_order.h"

#include "tests/unit/test.h"

static const char *sorted_ids(struct arena *arena, struct commit *commits, size_t count) {
    struct strings ids = {0};
    commits_sort(commits, count);
    for (size_t i = 0; i < count; i++) strings_push(arena, &ids, commits[i].id);
    return strings_join(arena, ids, " ");
}

TEST(parents_come_first_then_depth_then_time) {
    static const struct {
        const char *expected;
        struct {
            const char *id, *parents;
            int depth, time;
        } commits[6];
    } rows[] = {
        {"z y x", {{"x", "y", 0, 1}, {"y", "z", 0, 2}, {"z", "", 0, 3}}},
        {"z y x", {{"x", "gap", 9, 1}, {"y", "gap", 5, 2}, {"z", "", 1, 3}}},
        {"z y x", {{"x", "", 0, 3}, {"y", "", 0, 2}, {"z", "", 0, 1}}},
        {"old shallow new", {{"new", "", 9, 3}, {"shallow", "", 0, 2}, {"old", "", 5, 1}}},
        {"base side tip merge later",
         {{"later", "gap", 4, 5},
          {"merge", "base tip", 2, 4},
          {"tip", "side", 7, 3},
          {"side", "gap", 6, 2},
          {"base", "", 1, 1}}},
        {"b a", {{"a", "b a", 0, 0}, {"b", "a", 0, 0}}},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct arena arena = {0};
        struct commit commits[6];
        size_t n = 0;
        for (; rows[i].commits[n].id; n++)
            commits[n] = (struct commit){rows[i].commits[n].id, strings_split(&arena, rows[i].commits[n].parents, " "),
                                         .time = rows[i].commits[n].time, .depth = rows[i].commits[n].depth};
        assert_string_equal(sorted_ids(&arena, commits, n), rows[i].expected);
        arena_free(&arena);
    }
}

enum { COUNT = 30 };

/* Depths and times are arbitrary, so only the parents can give a valid order. */
static void make_graph(struct arena *arena, struct random *random, struct commit *commits) {
    for (size_t i = 0; i < COUNT; i++) {
        commits[i] = (struct commit){.id = arena_printf(arena, "c%02zu", COUNT - i)};
        commits[i].time = (double)random_below(random, 4);
        commits[i].depth = (int64_t)random_below(random, 4);
        for (uint64_t left = i ? random_below(random, 3) : 0; left; left--)
            strings_push(arena, &commits[i].parents, commits[random_below(random, i)].id);
    }
}

static void shuffle(struct random *random, struct commit *commits) {
    for (size_t i = 1; i < COUNT; i++) {
        size_t other = random_below(random, i + 1);
        struct commit kept = commits[i];
        commits[i] = commits[other];
        commits[other] = kept;
    }
}

TEST(any_arrival_gives_one_order_with_parents_first) {
    struct random random = {3};
    for (int round = 0; round < 200; round++) {
        struct arena arena = {0};
        struct commit commits[COUNT];
        make_graph(&arena, &random, commits);
        const char *order = sorted_ids(&arena, commits, COUNT);
        shuffle(&random, commits);
        assert_string_equal(sorted_ids(&arena, commits, COUNT), order);
        for (size_t i = 0; i < COUNT; i++)
            for (size_t j = 0; j < commits[i].parents.count; j++) {
                const char *parent = strstr(order, commits[i].parents.items[j]);
                assert_true(parent && parent < strstr(order, commits[i].id));
            }
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parents_come_first_then_depth_then_time),
        cmocka_unit_test(any_arrival_gives_one_order_with_parents_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
