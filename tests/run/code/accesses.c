/* Kernels that touch a known number of cache lines of x, and the one line of y. */
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LINE = 16 }; /* floats */

void nothing(const float *x, float *y) {
    (void)x;
    y[0] = 1;
}

/* 100 loads, each of the end of one line and the start of the next. */
void straddling(const float *x, float *y) {
    __m128 sum = _mm_setzero_ps();
    for (long i = 0; i < 100; i++) sum += _mm_loadu_ps(x + 4L * LINE * i + LINE - 2);
    y[0] = sum[0] + sum[1] + sum[2] + sum[3];
}

/* 20 lines forwards, 30 backwards, and none. */
void strings(const float *x, float *y) {
    const float *from = x;
    long count = 20L * LINE;
    __asm__ volatile("rep lodsl" : "+S"(from), "+c"(count) : : "rax", "memory");
    from = x + 100L * LINE - 1, count = 30L * LINE;
    __asm__ volatile("std; rep lodsl; cld" : "+S"(from), "+c"(count) : : "rax", "memory");
    from = x + 200L * LINE;
    __asm__ volatile("rep lodsl" : "+S"(from), "+c"(count) : : "rax", "memory");
    y[0] = 1;
}

void hints(const float *x, float *y) {
    __asm__ volatile("prefetcht0 (%0); nopl 64(%0); lea 128(%0), %%rax" : : "r"(x) : "rax");
    y[0] = 1;
}

/* 5 of 8 lanes with negative indices, and then 4 lanes with wide ones. */
__attribute__((target("avx2"))) void gather_256(const float *x, float *y) {
    __m256 sum = _mm256_setzero_ps(), mask = _mm256_setr_ps(-1, -1, 0, -1, 0, 0, -1, -1);
    __m256i narrow = _mm256_setr_epi32(-16, -32, -48, -64, -80, -96, -112, -128);
    sum = _mm256_mask_i32gather_ps(sum, x + 10L * LINE, narrow, mask, 4);
    y[0] = sum[0] + _mm256_i64gather_ps(x + 20L * LINE, _mm256_setr_epi64x(0, 8, 16, 24), 8)[0];
}

/* Each load straddles two lines. Its lanes choose one, both and none. */
__attribute__((target("avx2"))) void masked_256(const float *x, float *y) {
    static volatile __m256i masks[] = {{0, 0, 0, -1}, {-1, 0, 0, -1}, {0}};
    __m256 sum = _mm256_setzero_ps();
    for (long i = 0; i < 3; i++) sum += _mm256_maskload_ps(x + 4L * LINE * i + LINE - 4, masks[i]);
    y[0] = sum[0];
}

/* 11 of 16 lanes, and 3 of 8. */
__attribute__((target("avx512f"))) void gather_512(const float *x, float *y) {
    __m512i narrow = _mm512_setr_epi32(0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120);
    __m512i wide = _mm512_setr_epi64(0, 16, 32, 48, 64, 80, 96, 112);
    y[0] = _mm512_mask_i32gather_ps(_mm512_setzero_ps(), 0xf0f7, narrow, x, 8)[0] +
           _mm512_mask_i64gather_ps(_mm256_setzero_ps(), 0x85, wide, x + 20L * LINE, 4)[0];
}

/* As masked_256, by floats and by bytes. The expanding load then reads two floats, in one line. */
__attribute__((target("avx512f,avx512bw"))) void masked_512(const float *x, float *y) {
    static volatile __mmask16 floats[] = {0xff00, 0x8001, 0};
    static volatile __mmask64 bytes[] = {1ULL << 63, 1ULL << 63 | 1, 0};
    __m512 sum = _mm512_setzero_ps();
    for (long i = 0; i < 3; i++) {
        sum += _mm512_maskz_loadu_ps(floats[i], x + 4L * LINE * i + LINE / 2);
        sum += _mm512_castsi512_ps(_mm512_maskz_loadu_epi8(bytes[i], x + 4L * LINE * (i + 3) + LINE / 2));
    }
    y[0] = (sum + _mm512_maskz_expandloadu_ps(floats[1], x + 40L * LINE + LINE / 2))[0];
}

__attribute__((target("amx-tile"))) void tiles(const float *x, float *y) {
    enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
    static const unsigned char shape[64] = {1, [16] = 4, [48] = 1};
    static long is_allowed;
    if (!is_allowed) is_allowed = !syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA);
    _tile_loadconfig(shape);
    _tile_loadd(0, x, 4);
    for (volatile int i = 0; i < 20000; i++) continue; /* the tile outlives several calls of the model */
    _tile_stored(0, y, 4);
    _tile_release();
}
