/* Gives each test a new, empty store. */
#pragma once

#include "base/file.h"
#include "results/store/store.h"

#include "tests/unit/test.h"

#define test_with_store(name) cmocka_unit_test_setup_teardown(name, open_new_store, remove_store)

static struct arena arena, store_arena;
static struct error err;
static struct store *store;
static char *folder;

static int open_new_store(void **state) {
    (void)state;
    folder = mkdtemp(arena_strdup(&arena, P_tmpdir "/plumbline-store-XXXXXX"));
    return !folder || !store_open(&store_arena, &store, folder, STORE_WRITABLE, &err);
}

static int remove_store(void **state) {
    (void)state;
    arena_free(&store_arena);
    bool removed = file_remove_tree(folder, &err);
    arena_free(&arena);
    return !removed;
}
