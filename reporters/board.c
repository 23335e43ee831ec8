#include "reporters/board.h"

#include "base/text.h"
#include "reporters/terminal.h"

#include <stdarg.h>

/* Lines that have scrolled off the screen could not be erased. */
enum { MOST_ROWS = 16 };

void board_open(struct board *board) {
    *board = (struct board){.mutex = PTHREAD_MUTEX_INITIALIZER, .visible = terminal_is_smart(stderr)};
}

static void begin_change(struct board *board) {
    pthread_mutex_lock(&board->mutex);
    if (board->drawn) fprintf(stderr, "\r\033[%uA\033[J", board->drawn);
    board->drawn = 0;
}

static void draw_line(struct arena *arena, struct board *board, const char *line) {
    fprintf(stderr, "%s\n", terminal_fit_line(arena, line));
    board->drawn++;
}

static void end_change(struct board *board) {
    struct arena arena = {0};
    size_t count = 0, width = 0;
    for (const struct board_row *row = board->rows; row; row = row->next)
        if (strlen(row->name) > width) width = strlen(row->name);
    for (const struct board_row *row = board->rows; board->visible && row; row = row->next)
        if (++count <= MOST_ROWS)
            draw_line(&arena, board, arena_printf(&arena, "%-*s  %s", (int)width, row->name, row->text));
    if (count > MOST_ROWS) draw_line(&arena, board, arena_printf(&arena, "and %zu more", count - MOST_ROWS));
    arena_free(&arena);
    pthread_mutex_unlock(&board->mutex);
}

/* The pointer that leads to the row, or else the last one. */
static struct board_row **place_of(const struct board_row *row) {
    struct board_row **place = &row->board->rows;
    while (*place && *place != row) place = &(*place)->next;
    return place;
}

void board_show(struct board_row *row, const char *format, ...) {
    va_list args;
    va_start(args, format);
    begin_change(row->board);
    vsnprintf(row->text, sizeof row->text, format, args);
    *place_of(row) = row;
    end_change(row->board);
    va_end(args);
}

void board_hide(struct board_row *row) {
    begin_change(row->board);
    *place_of(row) = row->next;
    row->next = NULL;
    end_change(row->board);
}

void board_print(struct board *board, FILE *stream, const char *format, ...) {
    va_list args;
    va_start(args, format);
    begin_change(board);
    vfprintf(stream, format, args);
    fflush(stream);
    end_change(board);
    va_end(args);
}
