#include "base/hash.h"

#include <sodium.h>
#include <stdlib.h>

enum { DIGEST_BYTES = 20 };

static void start(crypto_generichash_state *state) {
    if (sodium_init() < 0) abort();
    crypto_generichash_init(state, NULL, 0, DIGEST_BYTES);
}

static struct digest finish(crypto_generichash_state *state) {
    unsigned char bytes[DIGEST_BYTES];
    struct digest digest;
    crypto_generichash_final(state, bytes, sizeof bytes);
    sodium_bin2hex(digest.hex, sizeof digest.hex, bytes, sizeof bytes);
    return digest;
}

struct digest hash_bytes(const void *data, size_t length) {
    crypto_generichash_state state;
    start(&state);
    crypto_generichash_update(&state, data, length);
    return finish(&state);
}

struct digest hash_strings(struct strings list) {
    crypto_generichash_state state;
    start(&state);
    for (size_t i = 0; i < list.count; i++)
        crypto_generichash_update(&state, (const unsigned char *)list.items[i], strlen(list.items[i]) + 1);
    return finish(&state);
}

const char *hash_hex(struct arena *arena, struct strings list) {
    struct digest digest = hash_strings(list);
    return arena_strdup(arena, digest.hex);
}

bool hash_file(struct digest *digest, const char *path, struct error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file) return fail_errno(err, "cannot read %s", path);
    crypto_generichash_state state;
    unsigned char chunk[65536];
    start(&state);
    while (!feof(file) && !ferror(file)) crypto_generichash_update(&state, chunk, fread(chunk, 1, sizeof chunk, file));
    bool ok = !ferror(file) || fail_errno(err, "cannot read %s", path);
    fclose(file);
    *digest = finish(&state);
    return ok;
}

char *hash_random_hex(struct arena *arena, size_t bytes) {
    if (sodium_init() < 0) abort();
    unsigned char *random = arena_alloc(arena, bytes, 1);
    randombytes_buf(random, bytes);
    return sodium_bin2hex(arena_alloc(arena, 2 * bytes + 1, 1), 2 * bytes + 1, random, bytes);
}
