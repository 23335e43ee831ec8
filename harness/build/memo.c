#include "harness/build/memo.h"

#include "harness/code/library.h"

#include <stdlib.h>
#include <unistd.h>

enum { KEPT_MEMOS = 32 };

struct memos {
    struct memo **items; /* the one that was used last comes last */
    size_t count;
};

static void drop_oldest(struct memos *memos, size_t kept) {
    size_t dropped = memos->count > kept ? memos->count - kept : 0;
    for (size_t i = 0; i < dropped; i++) {
        arena_free(&memos->items[i]->arena);
        free(memos->items[i]);
    }
    memos->count -= dropped;
    if (dropped) memmove(memos->items, memos->items + dropped, memos->count * sizeof(struct memo *));
}

static void release(void *object) {
    struct memos *memos = object;
    drop_oldest(memos, 0);
    free(memos->items);
}

struct memo *memo_get(struct cache *cache, const char *key) {
    if (!cache->memos)
        cache->memos = arena_own(cache->arena, arena_alloc(cache->arena, 1, sizeof *cache->memos), release);
    struct memos *memos = cache->memos;
    for (size_t i = memos->count; i-- > 0;) {
        struct memo *memo = memos->items[i];
        if (!text_equal(memo->key, key)) continue;
        memmove(memos->items + i, memos->items + i + 1, (memos->count - i - 1) * sizeof(struct memo *));
        return memos->items[memos->count - 1] = memo;
    }
    struct memo *memo = checked(calloc(1, sizeof *memo));
    memo->key = arena_strdup(&memo->arena, key);
    memos->items = checked(realloc(memos->items, (memos->count + 1) * sizeof(struct memo *)));
    return memos->items[memos->count++] = memo;
}

void memos_trim(struct cache *cache) {
    if (cache->memos) drop_oldest(cache->memos, KEPT_MEMOS);
}

/* No file in the cache is ever written to, only replaced. */
static bool link_again(struct making *making, const char *path, const char *earlier, const char *copy) {
    if (!earlier || !folder_make(path_parent(making->arena, copy), ERROR_IGNORED) || link(earlier, copy) != 0)
        return false;
    making_note_copy(making, path, copy);
    return true;
}

bool making_copy_again(struct making *making, const char *path, const char *earlier, const char *copy,
                       struct error *err) {
    return link_again(making, path, earlier, copy) || making_copy(making, path, copy, err);
}

/* The file stays mapped, so the memo does not need the path again. */
static bool read_binary(struct memo *memo, const char *path, struct error *err) {
    struct elf_file file;
    if (memo->library) return true;
    if (!elf_file_open(&memo->arena, &file, path, err)) return false;
    elf_summarise_bytes(&memo->summary, (const char *)file.data, file.length);
    memo->library = library_make(&memo->arena, &file, memo->summary);
    return true;
}

bool memo_read_binary(struct cache *cache, struct memo **memo, const char *path, struct error *err) {
    struct fingerprint print = fingerprint_take(&cache->fingerprints, path);
    *memo = memo_get(cache, print.digest.hex);
    return read_binary(*memo, path, err);
}

/* A new copy is known by its own content, since the file may have changed before it was copied. */
bool memo_copy_binary(struct cache *cache, struct memo **memo, struct making *making, const char *path,
                      const char *copy, struct error *err) {
    struct fingerprint before = fingerprint_take(&cache->fingerprints, path);
    *memo = memo_get(cache, before.digest.hex);
    if (link_again(making, path, (*memo)->copy, copy)) return true;
    if (!making_copy(making, path, copy, err)) return false;
    struct fingerprint after = fingerprint_take(&cache->fingerprints, path);
    bool is_steady = *before.stamp && text_equal(before.stamp, after.stamp);
    if (!(is_steady ? read_binary(*memo, copy, err) : memo_read_binary(cache, memo, copy, err))) return false;
    (*memo)->copy = arena_strdup(&(*memo)->arena, copy);
    return true;
}
