/* Colour and widths. */
#pragma once

#include "base/text.h"

enum colour { PLAIN, BOLD, DIM, RED, GREEN, YELLOW };

/* A terminal that understands escape sequences. */
bool terminal_is_smart(FILE *stream);
/* Prints the text, coloured only on such a terminal and unless NO_COLOR is set. */
void terminal_put(FILE *stream, enum colour colour, const char *text);
/* The columns that the text takes. */
int terminal_width_of(const char *text);
/* The text as one clean line that standard error will not wrap, since a line that wraps could not be erased. */
const char *terminal_fit_line(struct arena *arena, const char *text);
