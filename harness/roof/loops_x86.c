#include "harness/roof/loops.h"

#if defined(__x86_64__)

/* Two pipelines with a latency of five need ten sums. */
enum { SUMS = 12 };

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are pieces of one string
#define EACH_SUM(code) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" code "\n.endr\n"
#define CLOBBERS "cc", "memory", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", \
                 "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

/* Each family of registers: its name, its size, how to move and add, and what to do afterwards. */
#define XMM "%%xmm", "16", "movups", "addps %%xmm1, %%xmm0", ""
#define YMM "%%ymm", "32", "vmovups", "vaddps %%ymm1, %%ymm0, %%ymm0", "vzeroupper"
#define ZMM "%%zmm", "64", "vmovups", "vaddps %%zmm1, %%zmm0, %%zmm0", "vzeroupper"

/* `step` adds the square of register 15 to register \r. */
#define MULTIPLY_ADD(name, step, reg, size, move, add, leave)                          \
    static void name(void *sums, const void *factor, uint64_t rounds) {                \
        __asm__ volatile(move " (%[factor]), " reg "15\n"                              \
                         EACH_SUM(move " \\r*" size "(%[sums]), " reg "\\r")           \
                         ".p2align 6\n1:\n"                                            \
                         EACH_SUM(step)                                                \
                         "dec %[rounds]\njnz 1b\n"                                     \
                         EACH_SUM(move " " reg "\\r, \\r*" size "(%[sums])")           \
                         leave                                                         \
                         : [rounds] "+&r"(rounds) : [sums] "r"(sums), [factor] "r"(factor) : CLOBBERS); \
    }
#define MULTIPLY_ADDS(name, step, family)           \
    MULTIPLY_ADD(name##_float32, step("s"), family) \
    MULTIPLY_ADD(name##_float64, step("d"), family)

#define SSE2_STEP(type) "movaps %%xmm15, %%xmm14\nmulp" type " %%xmm15, %%xmm14\naddp" type " %%xmm14, %%xmm\\r"
#define AVX_STEP(type) "vmulp" type " %%ymm15, %%ymm15, %%ymm14\nvaddp" type " %%ymm14, %%ymm\\r, %%ymm\\r"
#define FMA_STEP(type) "vfmadd231p" type " %%ymm15, %%ymm15, %%ymm\\r"
#define AVX512_STEP(type) "vfmadd231p" type " %%zmm15, %%zmm15, %%zmm\\r"

/* Each stream has a pointer of its own, since an indexed store cannot use every address unit. */
#define EACH_POINTER(code) ".irp p,%[a],%[b],%[c],%[d]\n" code "\n.endr\n"
#define STREAM(name, body, size, leave)                                                        \
    static void name(void *start, size_t stride, size_t length, uint64_t times) {              \
        char *a = start, *b = a + stride, *c = b + stride, *d = c + stride, *end = a + length; \
        __asm__ volatile(".p2align 6\n1:\n"                                                    \
                         ".irp at,0,1,2,3\n" body ".endr\n"                                    \
                         EACH_POINTER("add $4*" size ", \\p")                                  \
                         "cmp %[end], %[a]\njb 1b\n"                                           \
                         EACH_POINTER("sub %[length], \\p")                                    \
                         "dec %[times]\njnz 1b\n"                                              \
                         leave                                                                 \
                         : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [times] "+&r"(times) \
                         : [end] "r"(end), [length] "r"(length) : CLOBBERS);                   \
    }
#define LOAD(stream, to, size, move) move " \\at*" size "(%[" stream "]), " to "\n"
#define STORE(stream, from, size, move) move " " from ", \\at*" size "(%[" stream "])\n"
#define ADD(to, from, reg, size, move, add) \
    LOAD(to, reg "0", size, move) LOAD(from, reg "1", size, move) add "\n" STORE(to, reg "0", size, move)
#define DOUBLE(to, reg, size, move, add) \
    LOAD(to, reg "0", size, move) move " " reg "0, " reg "1\n" add "\n" STORE(to, reg "0", size, move)
#define STREAM_LOOPS_OF(name, reg, size, move, add, leave)                                                   \
    STREAM(name##_read, LOAD("a", reg "0", size, move) LOAD("b", reg "1", size, move)                        \
                        LOAD("c", reg "2", size, move) LOAD("d", reg "3", size, move), size, leave)          \
    STREAM(name##_add, ADD("b", "a", reg, size, move, add) ADD("d", "c", reg, size, move, add), size, leave) \
    STREAM(name##_double, DOUBLE("a", reg, size, move, add) DOUBLE("b", reg, size, move, add)                \
                          DOUBLE("c", reg, size, move, add) DOUBLE("d", reg, size, move, add), size, leave)
#define STREAM_LOOPS(name, family) STREAM_LOOPS_OF(name, family)

MULTIPLY_ADDS(sse2, SSE2_STEP, XMM)
MULTIPLY_ADDS(avx, AVX_STEP, YMM)
MULTIPLY_ADDS(fma, FMA_STEP, YMM)
MULTIPLY_ADDS(avx512, AVX512_STEP, ZMM)
STREAM_LOOPS(xmm, XMM)
STREAM_LOOPS(ymm, YMM)
STREAM_LOOPS(zmm, ZMM)

#define UNIT(name, bytes, math, memory) (struct vector_unit){ \
    name, bytes, SUMS, {math##_float32, math##_float64}, {memory##_read, memory##_add, memory##_double}}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

size_t vector_units(struct vector_unit units[MOST_VECTOR_UNITS]) {
    size_t count = 0;
    if (__builtin_cpu_supports("avx512f")) units[count++] = UNIT("AVX-512", 64, avx512, zmm);
    if (__builtin_cpu_supports("fma")) units[count++] = UNIT("AVX FMA", 32, fma, ymm);
    if (__builtin_cpu_supports("avx")) units[count++] = UNIT("AVX", 32, avx, ymm);
    units[count++] = UNIT("SSE2", 16, sse2, xmm);
    return count;
}

#endif
