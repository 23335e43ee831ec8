/* Files of 32-bit words, as mlir-aie keeps traces and instructions: little-endian binary, or hexadecimal text. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { AIE_FILE_LIMIT = 256 << 20 };

struct words {
    const char *origin;
    const uint32_t *items;
    size_t count;
    const uint32_t *lines; /* of each word; NULL for binary */
};

/* Tells the form by the content, since names mislead. `data` has a NUL after it. Fails with ERR_INPUT. */
bool words_parse(struct arena *arena, struct words *words, const char *data, size_t length, const char *origin,
                 struct error *err);
/* Puts the file and the place of a word before the error. Returns false. */
bool words_fail_at(struct error *err, const struct words *words, size_t index);
/* The text after any byte-order mark and white space. */
const char *aie_text_start(const char *data);
