/* Lists of words as build tools print them. */
#pragma once

#include "base/text.h"

/* Words between white space, where a backslash keeps the next character: pkg-config's output. */
struct strings words_split(struct arena *arena, const char *text);
/* The prerequisites of the make rule that a compiler writes for -MD. */
struct strings words_split_rule(struct arena *arena, const char *text);
