#include "base/random.h"
#include "tests/unit/test.h"

#ifdef __x86_64__
#include "harness/worker/count/cache_level.h"

enum { SETS = 4, MOST_WAYS = 50, USES = 4000 };

static bool use_plainly(uint32_t *set, unsigned ways, uint32_t line) {
    unsigned way = 0;
    while (way + 1 < ways && set[way] != line) way++;
    bool was_there = set[way] == line;
    memmove(set + 1, set, way * sizeof *set);
    set[0] = line;
    return was_there;
}

static void check_all_ways(bool is_wide) {
    struct random random = {1};
    for (unsigned ways = 1; ways <= MOST_WAYS; ways++) {
        struct way_group groups[SETS * (MOST_WAYS / GROUP_WAYS + 1)] = {0};
        uint32_t sets[SETS][MOST_WAYS] = {0};
        struct cache_level level = {groups, SETS - 1, ways};
        for (int i = 0; i < USES; i++) {
            uint32_t line = 1 + (uint32_t)random_below(&random, 2UL * SETS * ways);
            assert_int_equal(cache_use(&level, line, is_wide), use_plainly(sets[line % SETS], ways, line));
        }
    }
}

TEST(any_cpu_replaces_the_least_recently_used_line) {
    check_all_ways(false);
}

TEST(so_does_avx512) {
    if (!__builtin_cpu_supports("avx512f")) skip();
    check_all_ways(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cpu_replaces_the_least_recently_used_line),
        cmocka_unit_test(so_does_avx512),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void) {
    print_message("skipped: only x86-64 is counted\n");
    return 0;
}
#endif
