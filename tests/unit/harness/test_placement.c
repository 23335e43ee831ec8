#include "harness/measure/placement.h"

#include "tests/unit/test.h"

/* CPUs 0-3 are on the first socket and 4-7 on the second; CPU n + 8 shares a core with n. */
static const char TWO_SOCKETS[] = "pack:2 [numa] l3:1 core:4 pu:2(indexes=2*8:1*2)";

static hwloc_bitmap_t cpus(struct arena *arena, const char *list) {
    hwloc_bitmap_t bitmap = bitmap_new(arena);
    assert_int_equal(hwloc_bitmap_list_sscanf(bitmap, list), 0);
    return bitmap;
}

static struct topology invent(struct arena *arena, const char *shape, const char *allowed) {
    hwloc_topology_t hwloc = NULL;
    assert_false(hwloc_topology_init(&hwloc) || hwloc_topology_set_synthetic(hwloc, shape) ||
                 hwloc_topology_load(hwloc));
    struct topology topology = topology_adopt(arena, hwloc);
    hwloc_bitmap_and(topology.allowed, topology.allowed, cpus(arena, allowed));
    return topology;
}

static const char *placed(struct arena *arena, const struct topology *topology, unsigned threads) {
    struct placement placement;
    struct error err;
    if (!placement_choose(arena, &placement, topology, threads, &err))
        return err.kind == ERR_SKIPPED ? "skipped" : "failed";
    return arena_printf(arena, "%s on %s%s%s", bitmap_text(arena, placement.cpus), bitmap_text(arena, placement.nodes),
                        placement.shares_cores ? " shared" : "", placement.mixes_kinds ? " mixed" : "");
}

TEST(one_socket_fills_first_then_the_other_then_the_siblings) {
    struct arena arena = {0};
    struct topology topology = invent(&arena, TWO_SOCKETS, "0-");
    assert_int_equal(topology_core_count(&topology), 8);
    assert_string_equal(placed(&arena, &topology, 1), "7 on 1");
    assert_string_equal(placed(&arena, &topology, 4), "4-7 on 1");
    assert_string_equal(placed(&arena, &topology, 5), "3-7 on 0-1");
    assert_string_equal(placed(&arena, &topology, 9), "0-7,15 on 0-1 shared");
    assert_string_equal(placed(&arena, &topology, 17), "skipped");
    arena_free(&arena);
}

TEST(only_allowed_cpus_are_used_and_counted) {
    struct arena arena = {0};
    struct topology topology = invent(&arena, TWO_SOCKETS, "0,8-9,15");
    assert_int_equal(topology_core_count(&topology), 3);
    assert_string_equal(placed(&arena, &topology, 2), "0,9 on 0");
    assert_string_equal(placed(&arena, &topology, 3), "0,9,15 on 0-1");
    assert_string_equal(placed(&arena, &topology, 4), "0,8-9,15 on 0-1 shared");
    assert_string_equal(placed(&arena, &topology, 5), "skipped");
    arena_free(&arena);
}

TEST(threads_stay_under_one_cache_while_they_fit) {
    struct arena arena = {0};
    struct topology topology = invent(&arena, "pack:1 l3:2 core:4 pu:1", "0-5");
    assert_string_equal(placed(&arena, &topology, 3), "1-3 on 0");
    arena_free(&arena);
}

TEST(performance_cores_come_before_efficiency_cores_and_those_before_siblings) {
    struct arena arena = {0};
    struct topology topology = invent(&arena, "pack:1 core:4 pu:2", "0-4,6");
    assert_false(hwloc_topology_restrict(topology.hwloc, topology.allowed, 0) ||
                 hwloc_cpukinds_register(topology.hwloc, cpus(&arena, "0-3"), 1, 0, NULL, 0) ||
                 hwloc_cpukinds_register(topology.hwloc, cpus(&arena, "4,6"), 0, 0, NULL, 0));
    assert_string_equal(placed(&arena, &topology, 2), "0,2 on 0");
    assert_string_equal(placed(&arena, &topology, 3), "0,2,6 on 0 mixed");
    assert_string_equal(placed(&arena, &topology, 5), "0,2-4,6 on 0 shared mixed");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_socket_fills_first_then_the_other_then_the_siblings),
        cmocka_unit_test(only_allowed_cpus_are_used_and_counted),
        cmocka_unit_test(threads_stay_under_one_cache_while_they_fit),
        cmocka_unit_test(performance_cores_come_before_efficiency_cores_and_those_before_siblings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
