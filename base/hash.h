/* Content hashes: BLAKE2b of 160 bits, as hexadecimal text. */
#pragma once

#include "base/text.h"

struct digest {
    char hex[41];
};

struct digest hash_bytes(const void *data, size_t length);
/* The hash of a list. Where one item ends and the next begins is part of it. */
struct digest hash_strings(struct strings list);
/* The same as text that lives in the arena. */
const char *hash_hex(struct arena *arena, struct strings list);
bool hash_file(struct digest *digest, const char *path, struct error *err);
/* `bytes` bytes from the system's secure generator, as hexadecimal text. */
char *hash_random_hex(struct arena *arena, size_t bytes);
