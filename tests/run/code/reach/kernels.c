/* Kernels that each reach their code and data in another way. See mutant.h. */
#include "mutant.h"

#include <stdlib.h>

#ifdef PADDING
__asm__(".text\n.skip " PADDING ", 0xcc");
#endif

long plain(long x) {
    return x * x + 3 + EDIT(plain);
}

APART static long inner(long x) {
    return x * (77 + EDIT(callee__inner));
}
APART long outer(long x) {
    return inner(x + 1) ^ (9 + EDIT(callee__exported));
}
long callee(long x) {
    return outer(x) + outer(x + 2);
}

APART static long last(long x) {
    return x * x * (301 + EDIT(tail_call));
}
long tail_call(long x) {
    return last(x + 5);
}

APART __attribute__((cold)) static long seldom(long x) {
    return x * (1001 + EDIT(cold_part));
}
long cold_part(long x) {
    return x == 40 ? seldom(x) + 4 : x;
}

long constant(long x) {
    return (long)((double)x * (1234.5 + EDIT(constant)));
}

static const int primes[8] = {2 + EDIT(table__first), 3, 5, 7, 11, 13, 17, 19 + EDIT(table__last)};
long table(long x) {
    return primes[x & 7];
}

/* The compiler may name an address that lies before the array, in another one. */
static const long years[6] = {31, 41, 59, 26, 53, 58 + EDIT(offset_table)};
APART static long of_year(long year) {
    return years[year - 3];
}
long offset_table(long x) {
    return of_year(3 + x % 6);
}

static const short steps[5] = {100 + EDIT(end_pointer), 200, 300, 400, 500};
APART long sum_back(const short *end, long count) {
    long sum = 0;
    while (count--) sum = sum * 3 + *--end;
    return sum;
}
long end_pointer(long x) {
    return sum_back(steps + 5, x % 6);
}

APART long char_at(const char *text, long index) {
    return text[index];
}
long string(long x) {
    return char_at(EDIT(string) ? "tiled and fuzed" : "tiled and fused", x % 15);
}

long jump_table(long x) {
    switch (x & 7) {
    case 0: return x * 5;
    case 1: return x ^ 99;
    case 2 + EDIT(jump_table__order): return x << 3;
    case 3 - EDIT(jump_table__order): return x * x;
    case 4: return x / 3;
    case 5: return x - 700 - EDIT(jump_table__case);
    case 6: return x | 64;
    default: return 0;
    }
}

long computed_goto(long x) {
    static const void *const labels[] = {&&first, EDIT(computed_goto__order) ? &&first : &&second, &&third};
    goto *labels[x % 3];
first:
    return x + 10;
second:
    return x * 20;
third:
    return x - 30 - EDIT(computed_goto__label);
}

static long twice(long x) {
    return 2 * x;
}
static long shifted(long x) {
    return x + 500 + EDIT(function_pointer__target);
}
static long (*const operations[])(long) = {twice, shifted, EDIT(function_pointer__slot) ? shifted : twice};
long function_pointer(long x) {
    return operations[x % 3](x);
}

static int by_size(const void *a, const void *b) {
    return (*(const int *)a - *(const int *)b) * (1 - 2 * EDIT(callback));
}
long callback(long x) {
    int numbers[] = {(int)x, 20, (int)(60 - x)};
    qsort(numbers, 3, sizeof *numbers, by_size);
    return numbers[0];
}

struct link {
    const struct link *next;
    long value;
};
static const struct link tail = {NULL, 3 + EDIT(linked_data)}, middle = {&tail, 2};
const struct link *head = &middle;
long linked_data(long x) {
    for (const struct link *link = head; link; link = link->next) x = x * 7 + link->value;
    return x;
}

static long calls = 17 + EDIT(variable);
long variable(long x) {
    return calls += x;
}

static _Thread_local long per_thread = 23 + EDIT(thread_local);
long thread_local(long x) {
    return per_thread += x;
}

static long prepared;
static long scaled(long x) {
    return x * (45 + EDIT(constructor__pointer));
}
long (*chosen)(long);
__attribute__((constructor)) static void prepare(void) {
    prepared = getenv("PATH") ? 600 + EDIT(constructor__value) : 0;
    chosen = scaled;
}
long constructor(long x) {
    return chosen(x) + prepared;
}

static long setting;
void configure(long value) {
    setting = value * (3 + EDIT(configured__writer));
}
long configured(long x) {
    return x + setting;
}

static long narrow(long x) {
    return x + 128;
}
static long wide(long x) {
    return x + 256 + EDIT(ifunc__version);
}
static long (*resolve(void))(long) {
    return EDIT(ifunc__resolver) ? narrow : wide;
}
static long dispatched(long x) __attribute__((ifunc("resolve")));
long ifunc(long x) {
    return dispatched(x) + 1;
}

extern long helper_table[4];
long helper(long x), helper_calling_back(long x);
long from_first_library(long x) {
    return x * (19 + EDIT(other_library__back));
}
long other_library(long x) {
    return helper(x) + helper_table[x & 3] + helper_calling_back(x);
}

/* The linker gathers these, and no code names the second. */
__attribute__((used, section("registry"))) static const long first_entry = 71, second_entry = 72 + EDIT(linker_set);
extern const long __start_registry[], __stop_registry[]; // NOLINT
long linker_set(long x) {
    for (const long *entry = __start_registry; entry < __stop_registry; entry++) x += *entry;
    return x;
}

void *dlsym(void *library, const char *name);
long found_by_name(long x) {
    return x + 900 + EDIT(by_name);
}
long by_name(long x) {
    return ((long (*)(long))dlsym(NULL, "found_by_name"))(x);
}
