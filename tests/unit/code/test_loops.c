#include "base/random.h"
#include "harness/code/latency.h"
#include "harness/code/loops.h"

#include "tests/unit/test.h"

static struct flow decoded(struct arena *arena, const void *bytes, size_t size) {
    if (instructions_absent()) skip();
    return flow_decode(arena, bytes, size, 0x1000);
}
#define DECODED(bytes) decoded(&arena, bytes, sizeof(bytes) - 1)

/* A letter for each instruction's loop, in the order in which they appear, and "-" for none. */
static const char *nesting(struct arena *arena, const struct flow *flow) {
    char *text = arena_alloc(arena, flow->count + 1, 1), *letters = arena_alloc(arena, flow->loop_count, 1), next = 'a';
    letters[NO_LOOP] = '-';
    for (size_t i = 0; i < flow->count; i++) {
        if (!letters[flow->loop_of[i]]) letters[flow->loop_of[i]] = next++;
        text[i] = letters[flow->loop_of[i]];
    }
    return text;
}

TEST(nested_loops) {
    SCRATCH_ARENA(arena);
    /* cld; 1: inc %eax; 2: inc %ebx; jnz 2b; dec %ecx; jnz 1b; ret */
    struct flow flow = DECODED("\xfc\xff\xc0\xff\xc3\x75\xfc\xff\xc9\x75\xf6\xc3");
    assert_string_equal(nesting(&arena, &flow), "-abbaa-");
    assert_false(flow.loops[flow.loop_of[1]].is_innermost);
    assert_true(flow.loops[flow.loop_of[2]].is_innermost);
    assert_int_equal(flow.loops[flow.loop_of[1]].latch, 5);
}

TEST(a_rare_path_behind_the_end_is_no_loop) {
    SCRATCH_ARENA(arena);
    /* jz 2f; 1: inc %eax; ret; 2: dec %eax; jmp 1b */
    struct flow flow = DECODED("\x74\x03\xff\xc0\xc3\xff\xc8\xeb\xf9");
    assert_string_equal(nesting(&arena, &flow), "-----");
}

TEST(a_loop_keeps_its_rare_path) {
    SCRATCH_ARENA(arena);
    /* 1: jz 3f; 2: dec %ecx; jnz 1b; ret; 3: inc %eax; jmp 2b */
    struct flow flow = DECODED("\x74\x05\xff\xc9\x75\xfa\xc3\xff\xc0\xeb\xf7");
    assert_string_equal(nesting(&arena, &flow), "aaa-aa");
}

TEST(a_loop_through_a_jump_table) {
    SCRATCH_ARENA(arena);
    /* 1: jmp *%rax; inc %ebx; jmp 1b; dec %ebx; jmp 1b; ret */
    struct flow flow = DECODED("\xff\xe0\xff\xc3\xeb\xfa\xff\xcb\xeb\xf6\xc3");
    assert_string_equal(nesting(&arena, &flow), "aaaaa-");
}

TEST(chains_of_dependent_instructions) {
    static const struct {
        const char *bytes;
        double cycles;
    } rows[] = {
        /* addss (%rdi),%xmm0; add $4,%rdi */
        {"\xf3\x0f\x58\x07\x48\x83\xc7\x04", 4},
        /* addss (%rdi),%xmm0; addss 4(%rdi),%xmm0; add $8,%rdi */
        {"\xf3\x0f\x58\x07\xf3\x0f\x58\x47\x04\x48\x83\xc7\x08", 8},
        /* addss (%rdi),%xmm0; addss 4(%rdi),%xmm1; add $8,%rdi */
        {"\xf3\x0f\x58\x07\xf3\x0f\x58\x4f\x04\x48\x83\xc7\x08", 4},
        /* movss (%rdi),%xmm0; mulss %xmm1,%xmm0; movss %xmm0,(%rdi); add $4,%rdi */
        {"\xf3\x0f\x10\x07\xf3\x0f\x59\xc1\xf3\x0f\x11\x07\x48\x83\xc7\x04", 1},
        /* mov (%rdi),%rdi */
        {"\x48\x8b\x3f", 5},
        /* mov (%rsi),%eax; add (%rdi),%eax; mov %eax,(%rsi); add $4,%rdi */
        {"\x8b\x06\x03\x07\x89\x06\x48\x83\xc7\x04", 6},
        /* xor %eax,%eax; imul %edi,%eax; inc %edi */
        {"\x31\xc0\x0f\xaf\xc7\xff\xc7", 1},
    };
    SCRATCH_ARENA(arena);
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct flow flow = decoded(&arena, rows[i].bytes, strlen(rows[i].bytes));
        const struct instruction *body[4];
        for (size_t j = 0; j < flow.count; j++) body[j] = &flow.instructions[j];
        if (latency_of_loop(body, flow.count) != rows[i].cycles)
            fail_msg("row %zu: %g cycles", i, latency_of_loop(body, flow.count));
    }
}

/* Short jumps at random make loops of any shape, also with several entries. */
TEST(any_jumps_give_loops_that_hold_their_headers) {
    struct random random = random_from_text("loops");
    for (int round = 0; round < 300; round++) {
        SCRATCH_ARENA(arena);
        uint8_t bytes[120];
        for (size_t i = 0; i < sizeof bytes; i += 2) {
            bytes[i] = random_below(&random, 4) ? 0x75 : 0xeb;
            bytes[i + 1] = (uint8_t)(random_below(&random, 60) - 30);
        }
        struct flow flow = decoded(&arena, bytes, sizeof bytes);
        assert_int_equal(flow.count, sizeof bytes / 2);
        for (size_t i = 0; i < flow.count; i++) assert_in_range(flow.loop_of[i], 0, flow.loop_count - 1);
        for (size_t i = 1; i < flow.loop_count; i++) assert_int_equal(flow.loop_of[flow.loops[i].header], i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_loops),
        cmocka_unit_test(a_rare_path_behind_the_end_is_no_loop),
        cmocka_unit_test(a_loop_keeps_its_rare_path),
        cmocka_unit_test(a_loop_through_a_jump_table),
        cmocka_unit_test(chains_of_dependent_instructions),
        cmocka_unit_test(any_jumps_give_loops_that_hold_their_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
