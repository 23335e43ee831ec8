/* Small kernels that between them take each path of the counting. All write the whole of y. */
#include <immintrin.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { N = 1024 };
static volatile size_t bytes = N * sizeof(float);

static void finish(float *y, long value) {
    memset(y, 0, bytes);
    y[0] = (float)value;
}

void plain(const float *x, float *y) {
    for (int i = 0; i < N; i++) y[i] = 3 * x[i] + 1;
}

void library_calls(const float *x, float *y) {
    float *volatile few = malloc(40 * sizeof *few);
    memcpy(y, x, bytes);
    for (int i = 0; i < 40; i++) few[i] = expf(x[i]);
    for (int i = 0; i < 40; i++) y[i] = powf(few[i], 1.5F);
    free(few);
}

void jump_table(const float *x, float *y) {
    long sum = 1;
    for (int i = 0; i < 200; i++) {
        switch ((int)x[i] % 7) {
        case 0: sum += i; break;
        case 1: sum ^= 0x55; break;
        case 2: sum = sum * 3 % 1001; break;
        case 3: sum -= 17; break;
        case 4: sum >>= 1; break;
        case 5: sum |= i; break;
        default: sum++;
        }
    }
    finish(y, sum);
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float (*volatile functions[])(float) = {sqrtf, floorf, cbrtf};

void function_pointers(const float *x, float *y) {
    memcpy(y, x, bytes);
    qsort(y, 24, sizeof *y, ascending);
    for (int i = 0; i < 12; i++) y[i] = functions[i % 3](y[i]);
}

static __attribute__((noinline)) void leave(jmp_buf back) {
    longjmp(back, 1);
}

void long_jump(const float *x, float *y) {
    jmp_buf back;
    if (!setjmp(back)) leave(back);
    finish(y, (long)x[1]);
}

static _Thread_local long scratch[4];
static _Thread_local __attribute__((tls_model("initial-exec"))) void (*volatile finisher)(float *, long) = finish;

void thread_locals(const float *x, float *y) {
    for (int i = 0; i < 20; i++) scratch[(int)x[i] % 4] = i;
    finisher(y, scratch[1]);
}

void system_call(const float *x, float *y) {
    finish(y, (getppid() > 0) + (long)x[1]);
}

void strings(const float *x, float *y) {
    const void *from = x;
    void *to = y;
    size_t count = 100;
    finish(y, 0);
    __asm__ volatile("rep movsl; rep movsl" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
    to = y + 300, count = 50;
    __asm__ volatile("std; rep stosl; cld" : "+D"(to), "+c"(count) : "a"(0x40000000) : "memory");
    from = x, to = y, count = 500;
    __asm__ volatile("repe cmpsl" : "+S"(from), "+D"(to), "+c"(count) : : "memory", "cc");
    y[0] = (float)count;
}

/* The carry and the red zone live across blocks, indirect jumps and several fillings of the log. */
static __attribute__((noinline)) long carry_through_loop(void) {
    long sum = 0;
    __asm__ volatile("movq $7, -128(%%rsp); mov $3000, %%ecx; mov $-1, %%rdx; stc\n"
                     "1: adc -128(%%rsp), %0; adc $0, %%rdx; lea 2f(%%rip), %%rsi; jmp *%%rsi\n"
                     "2: jrcxz 3f; loop 1b\n"
                     "3: jrcxz 4f; ud2\n"
                     "4: adc %%rdx, %0"
                     : "+r"(sum)
                     :
                     : "rcx", "rdx", "rsi", "cc", "memory");
    return sum;
}

void flags_and_red_zone(const float *x, float *y) {
    finish(y, carry_through_loop() + (long)x[1]);
}

void all_registers(const float *x, float *y) {
    long sum = (long)x[1];
    __asm__ volatile(".irp r, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
                     "lea 1(%%rax), %%\\r; mov %%\\r, %%rax\n"
                     ".endr\n"
                     ".irp r, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
                     "add %%\\r, %%rax\n"
                     ".endr"
                     : "+a"(sum)
                     :
                     : "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15");
    finish(y, sum);
}

__attribute__((target("avx2,fma"))) void avx2(const float *x, float *y) {
    for (int i = 0; i < N; i += 8) {
        __m256 value = _mm256_loadu_ps(x + i);
        __m256 mask = _mm256_cmp_ps(value, _mm256_set1_ps(8), _CMP_LT_OQ);
        __m256 far = _mm256_mask_i32gather_ps(value, x, _mm256_cvttps_epi32(value * 64), mask, 4);
        _mm256_storeu_ps(y + i, _mm256_fmadd_ps(far, value, _mm256_maskload_ps(x + i, _mm256_castps_si256(mask))));
    }
}

__attribute__((target("avx512f,avx512bw,avx512vl"))) void avx512(const float *x, float *y) {
    for (int i = 0; i < N; i += 16) {
        __m512 value = _mm512_loadu_ps(x + i);
        __mmask16 mask = _mm512_cmp_ps_mask(value, _mm512_set1_ps(8), _CMP_LT_OQ);
        __m512i places = _mm512_cvttps_epi32(value);
        __m512 far = _mm512_mask_i32gather_ps(value, mask, places, x, 4);
        _mm512_storeu_ps(y + i, _mm512_fmadd_ps(far, value, _mm512_maskz_loadu_ps(mask, x + i)));
        _mm512_mask_compressstoreu_ps(y + i, mask & 0x33, value);
        _mm512_mask_i32scatter_ps(y + i, mask & 0x101, places, far, 4);
        _mm512_mask_storeu_epi8(y + i, 0xfULL << 40, _mm512_castps_si512(value));
    }
}

void openmp(const float *x, float *y) {
#pragma omp parallel for schedule(dynamic, 128)
    for (int i = 0; i < N; i++) y[i] = 2 * x[i];
}
