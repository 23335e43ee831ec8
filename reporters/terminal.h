/* Colour and widths. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum colour { PLAIN, BOLD, DIM, RED, GREEN, YELLOW };

/* A terminal that understands escape sequences. */
bool terminal_is_smart(FILE *stream);
/* Prints the text, coloured only on such a terminal and unless NO_COLOR is set. */
void terminal_put(FILE *stream, enum colour colour, const char *text);
/* The columns that the text takes. */
int terminal_width_of(const char *text);
/* The columns that the stream has. */
int terminal_columns(FILE *stream);
