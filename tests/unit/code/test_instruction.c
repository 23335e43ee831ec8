#include "harness/code/instruction.h"

#include "tests/unit/test.h"

enum { LONGEST = 16, ADDRESS = 0x1000 };

static struct instruction decoded(const char bytes[LONGEST]) {
    struct instruction instruction = {0};
    if (instructions_absent()) skip();
    assert_true(instruction_decode(&instruction, (const uint8_t *)bytes, LONGEST, ADDRESS));
    return instruction;
}
#define DECODED(bytes) decoded((const char[LONGEST]){bytes})

TEST(classes_and_lanes) {
    static const struct {
        char bytes[LONGEST];
        enum instruction_class class;
        unsigned lanes, element_bits;
        bool is_float;
    } rows[] = {
        {"\x62\xf2\x75\x48\xb8\x17", CLASS_FLOAT, 16, 32, true}, /* vfmadd231ps (%rdi),%zmm1,%zmm2 */
        {"\xc5\xf3\x58\xd0", CLASS_FLOAT, 1, 64, true},          /* vaddsd %xmm0,%xmm1,%xmm2 */
        {"\x0f\x59\xc8", CLASS_FLOAT, 4, 32, true},              /* mulps %xmm0,%xmm1 */
        {"\xc5\xfa\x10\x07", CLASS_MOVE, 1, 32, true},           /* vmovss (%rdi),%xmm0 */
        {"\xc5\xfc\x11\x44\x24\x20", CLASS_MOVE, 8, 32, true},   /* vmovups %ymm0,32(%rsp) */
        {"\xc4\xe2\x7d\x18\x07", CLASS_MOVE, 8, 32, true},       /* vbroadcastss (%rdi),%ymm0 */
        {"\xc5\xf5\xfd\xd0", CLASS_INTEGER, 16, 16, false},      /* vpaddw %ymm0,%ymm1,%ymm2 */
        {"\xc4\xe2\x75\x3d\xd0", CLASS_INTEGER, 8, 32, false},   /* vpmaxsd %ymm0,%ymm1,%ymm2 */
        {"\xc5\xf5\x5e\xd0", CLASS_DIVIDE, 4, 64, true},         /* vdivpd %ymm0,%ymm1,%ymm2 */
        {"\xf7\xf9", CLASS_DIVIDE, 1, 32, false},                /* idiv %ecx */
        {"\xf3\x0f\x51\xc0", CLASS_ROOT, 1, 32, true},           /* sqrtss %xmm0,%xmm0 */
        {"\xc4\xe2\x6d\x92\x04\x8f", CLASS_GATHER, 8, 32, true}, /* vgatherdps %ymm2,(%rdi,%ymm1,4),%ymm0 */
        {"\xf3\x0f\x5a\xc8", CLASS_CONVERT, 1, 64, true},        /* cvtss2sd %xmm0,%xmm1 */
        {"\xc4\xe2\x75\x16\xd0", CLASS_SHUFFLE, 8, 32, true},    /* vpermps %ymm0,%ymm1,%ymm2 */
        {"\xf0\x83\x07\x01", CLASS_ATOMIC, 1, 32, false},        /* lock addl $1,(%rdi) */
        {"\x48\x8d\x44\x37\x04", CLASS_INTEGER, 1, 64, false},   /* lea 4(%rdi,%rsi),%rax */
        {"\xf3\x48\x0f\xb8\xd8", CLASS_INTEGER, 1, 64, false},   /* popcnt %rax,%rbx */
        {"\x66\x0f\x1f\x04\x00", CLASS_PADDING, 1, 16, false},   /* nopw 0(%rax,%rax) */
        {"\xc3", CLASS_CALL, 1, 64, false},                      /* ret */
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct instruction got = decoded(rows[i].bytes);
        if (got.class != rows[i].class || got.lanes != rows[i].lanes || got.element_bits != rows[i].element_bits ||
            got.is_float != rows[i].is_float)
            fail_msg("%s: %s, %u of %u bits", got.mnemonic, instruction_class_name(got.class), got.lanes,
                     got.element_bits);
    }
}

TEST(memory_operands) {
    struct instruction spill = DECODED("\xc5\xfc\x11\x44\x24\x20"), lea = DECODED("\x48\x8d\x44\x37\x04");
    assert_true(spill.stores && !spill.loads && !spill.is_indexed);
    assert_int_equal(spill.address_reads, STACK_POINTER);
    assert_int_equal(spill.displacement, 32);
    assert_true(!lea.loads && !lea.address_reads && __builtin_popcountll(lea.reads) == 2);
}

TEST(zeroing_waits_for_nothing) {
    assert_int_equal(DECODED("\xc5\xf0\x57\xc1").reads, 0);
    assert_int_not_equal(DECODED("\x83\xf0\x01").reads, 0);
}

TEST(targets_and_their_names) {
    SCRATCH_ARENA(arena);
    static const char jump[LONGEST] = "\x75\xf0", load[LONGEST] = "\xf3\x0f\x59\x05\x10\x01\x00\x00";
    assert_true(decoded(jump).is_conditional && decoded(jump).ends_block);
    assert_int_equal(decoded(jump).target, ADDRESS + 2 - 16);
    assert_int_equal(decoded(load).target, ADDRESS + 8 + 0x110);
    assert_string_equal(instruction_text(&arena, (const uint8_t *)jump, LONGEST, ".L1"), "jnz .L1");
    assert_contains(instruction_text(&arena, (const uint8_t *)load, LONGEST, "data"), " data, %xmm0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_and_lanes),
        cmocka_unit_test(memory_operands),
        cmocka_unit_test(zeroing_waits_for_nothing),
        cmocka_unit_test(targets_and_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
