/* A file that is being imported. */
#pragma once

#include "base/json.h"

enum { SOURCE_SIZE_LIMIT = 256 << 20 }; /* of what is held at once: the file, or one line of an export */

struct source {
    const char *name;
    FILE *stream;
    double modified;   /* seconds since 1970 */
    struct text text;  /* what was last read, without a byte-order mark */
    size_t line;       /* the number of its last line */
    json_t *json;      /* the JSON in the text, if there is any */
    size_t json_start; /* its offset in the text */
};

/* The arena closes it. */
bool source_open(struct arena *arena, struct source **source, const char *path, struct error *err);
/* Appends the text up to the end of the next line that is not blank. */
bool source_read_line(struct source *source, struct error *err);
bool source_read_rest(struct source *source, struct error *err);
bool source_is_blank(const struct source *source);
/* Sets source->json, or leaves it NULL if no JSON begins in the text. What a program printed above it is passed over,
 * as is the assignment that makes a script of it. */
bool source_parse(struct arena *arena, struct source *source, struct error *err);
