#include "harness/roof/roof.h"

#include "tests/unit/test.h"

enum { ROUNDS = 1000, LENGTH = 2 * STREAM_UNIT, STRIDE = 3 * STREAM_UNIT, MIB = 1 << 20 };

/* With a factor of 1, each multiply-add raises some sum by 1, so the sums count the operations that really ran. */
TEST(each_arithmetic_loop_does_the_flops_that_it_claims) {
    struct vector_unit units[MOST_VECTOR_UNITS];
    size_t count = vector_units(units);
    for (size_t i = 0; i < count * PRECISION_COUNT; i++) {
        enum precision precision = i % PRECISION_COUNT;
        const struct vector_unit *unit = &units[i / PRECISION_COUNT];
        const struct dtype *type = dtype_find(precision_name(precision));
        double factor[MOST_VECTOR_BYTES / sizeof(double)], sums[MOST_SUMS * ARRAY_LEN(factor)] = {0}, total = 0;
        for (size_t j = 0; j < sizeof factor / type->size; j++) dtype_store(type, factor, j, 1);
        unit->multiply_add[precision](sums, factor, ROUNDS);
        for (size_t j = 0; j < sizeof sums / type->size; j++) total += (double)dtype_load(type, sums, j);
        assert_int_equal(2 * total, ROUNDS * flops_per_round(unit, precision));
    }
}

TEST(each_stream_loop_covers_its_streams_and_no_more) {
    /* After three passes over streams that hold 1, 2, 3 and 4. */
    static const float expected[PATTERN_COUNT][STREAMS] = {{1, 2, 3, 4}, {1, 5, 3, 13}, {8, 16, 24, 32}};
    struct vector_unit units[MOST_VECTOR_UNITS];
    size_t count = vector_units(units);
    for (size_t i = 0; i < count * PATTERN_COUNT; i++) {
        float streams[STREAMS][STRIDE / sizeof(float)];
        for (size_t s = 0; s < STREAMS; s++)
            for (size_t j = 0; j < ARRAY_LEN(streams[s]); j++) streams[s][j] = (float)s + 1;
        units[i / PATTERN_COUNT].stream[i % PATTERN_COUNT](streams, STRIDE, LENGTH, 3);
        for (size_t s = 0; s < STREAMS; s++)
            for (size_t j = 0; j < ARRAY_LEN(streams[s]); j++)
                assert_int_equal(streams[s][j], j < LENGTH / sizeof(float) ? expected[i % PATTERN_COUNT][s] : s + 1);
    }
}

static struct roof plan(struct arena *arena, const char *machine, unsigned threads) {
    hwloc_topology_t hwloc = NULL;
    struct placement placement;
    struct error err;
    assert_int_equal(
        hwloc_topology_init(&hwloc) || hwloc_topology_set_synthetic(hwloc, machine) || hwloc_topology_load(hwloc), 0);
    struct topology topology = topology_adopt(arena, hwloc);
    assert_ok(placement_choose(arena, &placement, &topology, threads, &err), &err);
    return roof_plan(arena, &topology, &placement);
}

#define CORES "l2:4(size=1048576) l1d:1(size=32768) core:1 pu:2"
#define SERVER "numa:1(memory=64GB) l3:2(size=33554432) " CORES

TEST(each_level_is_probed_between_its_own_size_and_the_inner_ones) {
    static const struct {
        const char *machine;
        unsigned threads;
        const char *levels; /* capacity and each thread's probe, in KiB */
    } machines[] = {
        {SERVER, 1, "L1 32 16, L2 1024 128, L3 32768 4224, memory 0 135296"},
        {SERVER, 8, "L1 256 16, L2 8192 128, L3 65536 4224, memory 0 36992"},
        {SERVER, 16, "L1 256 8, L2 8192 64, L3 65536 2112, memory 0 18496"},
        {"numa:1(memory=64GB) l3:1(size=2097152) " CORES, 4, "L1 128 16, L2 4096 128, L3 6272 1312, memory 0 8192"},
        {"numa:1(memory=200MB) l3:1(size=33554432) " CORES, 1, "L1 32 16, L2 1024 128, L3 32768 4224"},
        {"numa:1(memory=64GB) core:2 pu:1", 2, ""},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(machines); i++) {
        struct roof roof = plan(&arena, machines[i].machine, machines[i].threads);
        struct strings levels = {0};
        for (const struct memory_level *level = roof.levels; level < roof.levels + roof.level_count; level++)
            strings_push(&arena, &levels,
                         arena_printf(&arena, "%s %ju %zu", level->name, (uintmax_t)level->capacity >> 10,
                                      level->probe_bytes >> 10));
        assert_string_equal(strings_join(&arena, levels, ", "), machines[i].levels);
    }
    arena_free(&arena);
}

TEST(the_slower_of_arithmetic_and_the_level_that_holds_the_data_is_the_bound) {
    static const struct {
        const char *type;
        size_t in, out; /* bytes */
        double flops, bytes;
        bool cold;
        const char *bound;
        double seconds; /* at the roof */
    } cases[] = {
        {"float32", 8192, 8192, 1e6, 16384, false, "float32", 1e6 / 100e9},
        {"float64", 8192, 8192, 1e6, 0, false, "float64", 1e6 / 50e9},
        {"float32", 16384, 16384, 10, 32768, false, "L1", 32768 / 400e9},
        {"float32", 16384, 16388, 10, 32772, false, "L2", 32772 / 200e9},
        {"float32", 8192, 8192, 10, 1e9, false, "L1", 1e9 / 400e9},        /* many passes over little data */
        {"float32", 1 << 30, 1 << 30, 0, 4096, false, "L1", 4096 / 400e9}, /* a little of much */
        {"float32", 8192, 8192, 10, 16384, true, "memory", 16384 / 50e9},
        {"float32", 1 << 26, 4, 1 << 24, 1 << 26, false, "memory", (1 << 26) / 25e9},
        {"int8", MIB, MIB, 1e12, 2 * MIB, false, "L3", 2 * MIB / 100e9},
        {"float16", MIB, MIB, 1e12, 0, false, NULL, 0},
    };
    struct arena arena = {0};
    struct roof roof = plan(&arena, SERVER, 1);
    roof.gflops[FLOAT32] = 100;
    roof.gflops[FLOAT64] = 50;
    for (size_t i = 0; i < roof.level_count; i++) roof.levels[i].read = (roof.levels[i].bandwidth = 400 >> i) / 2;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct dtype *type = dtype_find(cases[i].type);
        struct arg args[] = {{.type = dtype_find("float32"), .role = ROLE_SCALAR, .count = 1},
                             {.type = type, .role = ROLE_IN, .count = cases[i].in / type->size},
                             {.type = type, .role = ROLE_OUT, .count = cases[i].out / type->size}};
        struct bench_case bench = {.flops = cases[i].flops, .bytes = cases[i].bytes, .cold = cases[i].cold};
        struct demand demand = demand_of(&bench, &(struct function){.args = args, .arg_count = ARRAY_LEN(args)});
        json_t *share = roof_share(&arena, &roof, demand, cases[i].bound ? 4 * cases[i].seconds : 1);
        assert_int_equal(share != NULL, cases[i].bound != NULL);
        if (!share) continue;
        assert_string_equal(json_get_text(share, "bound"), cases[i].bound);
        assert_float_equal(json_number_value(json_object_get(share, "share")), 0.25, 1e-6);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_arithmetic_loop_does_the_flops_that_it_claims),
        cmocka_unit_test(each_stream_loop_covers_its_streams_and_no_more),
        cmocka_unit_test(each_level_is_probed_between_its_own_size_and_the_inner_ones),
        cmocka_unit_test(the_slower_of_arithmetic_and_the_level_that_holds_the_data_is_the_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
