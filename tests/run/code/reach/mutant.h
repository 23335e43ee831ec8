/* -DMUTANT='"NAME"' makes EDIT(NAME) 1, which changes what the kernel NAME returns. A NAME may go on after two
 * underscores, so that a kernel can have several edits. */
#pragma once

#ifndef MUTANT
#define MUTANT ""
#endif
#define EDIT(name) (__builtin_strcmp(MUTANT, #name) == 0)
#define APART __attribute__((noinline))
