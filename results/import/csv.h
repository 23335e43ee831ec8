/* Reading CSV as programs and spreadsheets write it. */
#pragma once

#include "base/text.h"

struct csv {
    const char *rest;
    char separator;
    size_t line; /* on which `rest` begins */
};

/* Takes the next row, with its cells trimmed. False if a quote is never closed. */
bool csv_read_row(struct arena *arena, struct strings *cells, struct csv *csv);
