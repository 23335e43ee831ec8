/* Each planted C file is compiled twice: with -DSLOW=0 as the base, and with -DSLOW=1 as the head. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Keeps a stage a function of its own, as it would be in a library of many files. */
#define NOINLINE __attribute__((noinline))

typedef float float8 __attribute__((vector_size(32), aligned(4)));

/* Starts a cache line, and fills so many bytes with code that never runs. Needs -fno-toplevel-reorder. */
#define UNUSED_CODE(bytes) __asm__(".text\n.p2align 6\n.fill " #bytes ", 1, 0x90")
