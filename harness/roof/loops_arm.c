#include "harness/roof/loops.h"

#if defined(__aarch64__)

#include <sys/auxv.h>

/* Four pipelines with a latency of four need sixteen sums, and the A64FX's two with nine need eighteen. */
enum { SUMS = 24 };

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are pieces of one string
#define EACH_SUM(code) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23\n" code "\n.endr\n"
#define CLOBBERS "cc", "memory", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", \
                 "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24"
#define WITH_SVE ".arch_extension sve\n"

/* `step` adds the square of register 24 to register \r, which lies at `place` among the sums. */
#define MULTIPLY_ADD(name, enter, reg, place, step)                      \
    static void name(void *sums, const void *factor, uint64_t rounds) {  \
        __asm__ volatile(enter "ldr " reg "24, [%[factor]]\n"            \
                         EACH_SUM("ldr " reg "\\r, [%[sums], " place "]") \
                         ".p2align 6\n1:\n"                              \
                         EACH_SUM(step)                                  \
                         "subs %[rounds], %[rounds], #1\nb.ne 1b\n"      \
                         EACH_SUM("str " reg "\\r, [%[sums], " place "]") \
                         : [rounds] "+&r"(rounds) : [sums] "r"(sums), [factor] "r"(factor) : CLOBBERS); \
    }

/* A predicate register may be overwritten by any call, so it needs no clobber. */
MULTIPLY_ADD(neon_float32, "", "q", "#\\r*16", "fmla v\\r\\().4s, v24.4s, v24.4s")
MULTIPLY_ADD(neon_float64, "", "q", "#\\r*16", "fmla v\\r\\().2d, v24.2d, v24.2d")
MULTIPLY_ADD(sve_float32, WITH_SVE "ptrue p0.b\n", "z", "#\\r, mul vl", "fmla z\\r\\().s, p0/m, z24.s, z24.s")
MULTIPLY_ADD(sve_float64, WITH_SVE "ptrue p0.b\n", "z", "#\\r, mul vl", "fmla z\\r\\().d, p0/m, z24.d, z24.d")

/* Each of these handles two vectors, in the registers i and j. */
#define NEON_MOVE(op, stream, i, j) op "p q" i ", q" j ", [%[" stream "], #\\at*16]\n"
#define NEON_ADD(i, j) "fadd v0.4s, v0.4s, v" i ".4s\nfadd v1.4s, v1.4s, v" j ".4s\n"
#define SVE_MOVE(op, stream, i, j) \
    op "r z" i ", [%[" stream "], #\\at, mul vl]\n" op "r z" j ", [%[" stream "], #\\at+1, mul vl]\n"
#define SVE_ADD(i, j) "fadd z0.s, z0.s, z" i ".s\nfadd z1.s, z1.s, z" j ".s\n"
#define EACH_POINTER(code) ".irp p,%[a],%[b],%[c],%[d]\n" code "\n.endr\n"
#define NEON_LOOP(body) ".irp at,0,2,4,6\n" body ".endr\n" EACH_POINTER("add \\p, \\p, #128")
#define SVE_LOOP(body) WITH_SVE ".irp at,0\n" body ".endr\n" EACH_POINTER("addvl \\p, \\p, #2")

#define STREAM(name, loop)                                                                     \
    static void name(void *start, size_t stride, size_t length, uint64_t times) {              \
        char *a = start, *b = a + stride, *c = b + stride, *d = c + stride, *end = a + length; \
        __asm__ volatile(".p2align 6\n1:\n"                                                    \
                         loop                                                                  \
                         "cmp %[a], %[end]\nb.lo 1b\n"                                         \
                         EACH_POINTER("sub \\p, \\p, %[length]")                               \
                         "subs %[times], %[times], #1\nb.ne 1b\n"                              \
                         : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [times] "+&r"(times) \
                         : [end] "r"(end), [length] "r"(length) : CLOBBERS);                   \
    }
#define READ(unit, stream) unit##_MOVE("ld", stream, "0", "1")
#define ADD(unit, to, from) \
    READ(unit, to) unit##_MOVE("ld", from, "2", "3") unit##_ADD("2", "3") unit##_MOVE("st", to, "0", "1")
#define DOUBLE(unit, to) READ(unit, to) unit##_ADD("0", "1") unit##_MOVE("st", to, "0", "1")
#define STREAM_LOOPS(name, unit)                                                                      \
    STREAM(name##_read, unit##_LOOP(READ(unit, "a") READ(unit, "b") READ(unit, "c") READ(unit, "d"))) \
    STREAM(name##_add, unit##_LOOP(ADD(unit, "b", "a") ADD(unit, "d", "c")))                          \
    STREAM(name##_double, unit##_LOOP(DOUBLE(unit, "a") DOUBLE(unit, "b") DOUBLE(unit, "c") DOUBLE(unit, "d")))

STREAM_LOOPS(neon, NEON)
STREAM_LOOPS(sve, SVE)

#define UNIT(name, bytes, unit) (struct vector_unit){ \
    name, bytes, SUMS, {unit##_float32, unit##_float64}, {unit##_read, unit##_add, unit##_double}}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

size_t vector_units(struct vector_unit units[MOST_VECTOR_UNITS]) {
    size_t count = 0, sve_bytes = 0;
    if (getauxval(AT_HWCAP) & HWCAP_SVE) __asm__ volatile(WITH_SVE "rdvl %0, #1" : "=r"(sve_bytes));
    /* At equal widths, Neon's paired loads and stores are the faster. */
    if (sve_bytes > 16 && STREAM_UNIT % (2 * sve_bytes) == 0) units[count++] = UNIT("SVE", sve_bytes, sve);
    units[count++] = UNIT("Neon", 16, neon);
    return count;
}

#endif
