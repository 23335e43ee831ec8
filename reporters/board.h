/* The progress of several machines: a line for each at the foot of a terminal's standard error, and all that is printed
 * meanwhile above them. Any thread may call. */
#pragma once

#include "base/error.h"

#include <pthread.h>

struct board {
    pthread_mutex_t mutex;
    bool visible;
    struct board_row *rows;
    unsigned drawn;
};

/* Starts with only `board` and `name` set, and must stay in place until it is hidden. */
struct board_row {
    struct board *board;
    char name[160];
    char text[256];
    struct board_row *next;
};

void board_open(struct board *board);
void board_show(struct board_row *row, const char *format, ...) PRINTF_LIKE(2);
void board_hide(struct board_row *row);
/* Prints whole lines. */
void board_print(struct board *board, FILE *stream, const char *format, ...) PRINTF_LIKE(3);
