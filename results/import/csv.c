#include "results/import/importer.h"

static size_t line_end_length(const char *text) {
    return text_starts(text, "\r\n") ? 2 : *text == '\r' || *text == '\n';
}

static bool read_quoted(struct text *cell, struct csv *csv) {
    for (const char *at = csv->rest + 1; *at; at++) {
        if (*at == '"' && *++at != '"') {
            csv->rest = at;
            return true;
        }
        csv->line += line_end_length(at) == 1;
        if (line_end_length(at) < 2) text_append(cell, at, 1);
    }
    return false;
}

bool csv_read_row(struct arena *arena, struct strings *cells, struct csv *csv) {
    const char ends[] = {csv->separator, '\r', '\n', '\0'};
    *cells = (struct strings){0};
    for (;; csv->rest++) {
        struct text cell = {0};
        csv->rest += strspn(csv->rest, " ");
        bool closed = *csv->rest != '"' || read_quoted(&cell, csv);
        size_t length = strcspn(csv->rest, ends);
        text_append(&cell, csv->rest, length);
        csv->rest += length;
        strings_push(arena, cells, text_trim(text_finish(&cell, arena)));
        if (!closed) return false;
        if (*csv->rest != csv->separator) break;
    }
    csv->rest += line_end_length(csv->rest);
    csv->line++;
    return true;
}
