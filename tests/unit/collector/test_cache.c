#include "results/collector/parts.h"

#include "base/file.h"
#include "results/store/tokens.h"

#include "tests/unit/test.h"

enum { MB = 1000000 };

static struct arena arena;
static struct error err;
static char *folder;
static struct store *writer;
static struct site_cache *cache;

static int set_up(void **state) {
    (void)state;
    folder = mkdtemp(arena_strdup(&arena, P_tmpdir "/plumbline-cache-XXXXXX"));
    return !(folder && store_open(&arena, &writer, folder, STORE_WRITABLE, &err) &&
             cache_open(&arena, &cache, folder, &err));
}

static int tear_down(void **state) {
    (void)state;
    bool removed = file_remove_tree(folder, &err);
    arena_free(&arena);
    return !removed;
}

static void copy_body(void *context, const struct served_file *file) {
    *(const char **)context = arena_strndup(&arena, file->body, file->length);
}

static const char *get(uint64_t *generation, const char *key) {
    const char *body = "absent";
    cache_get(cache, generation, key, copy_body, (void *)&body);
    return body;
}

/* The body is the key, padded with zeros. */
static void put(uint64_t generation, const char *key, size_t length) {
    char *body = checked(calloc(length, 1));
    snprintf(body, length, "%s", key);
    cache_put(cache, generation, key, &(struct served_file){.body = body, .length = length});
    free(body);
}

static void change_store(void) {
    const char *secret = NULL;
    assert_ok(token_add(writer, &arena, &secret, (struct strings){0}, NULL, &err), &err);
}

TEST(a_file_is_kept_until_the_store_changes) {
    uint64_t generation = 0;
    assert_string_equal(get(&generation, "a"), "absent");
    put(generation, "a", 9);
    assert_string_equal(get(&generation, "b"), "absent");
    assert_string_equal(get(&generation, "a"), "a");
    change_store();
    assert_string_equal(get(&generation, "a"), "absent");
}

TEST(a_file_that_was_overtaken_while_it_was_built_is_not_served) {
    for (int noticed = 0; noticed < 2; noticed++) {
        uint64_t generation = 0, later = 0;
        get(&generation, "a");
        change_store();
        if (noticed) get(&later, "b");
        put(generation, "a", 9);
        assert_string_equal(get(&later, "a"), "absent");
    }
}

TEST(it_holds_no_more_than_its_size) {
    uint64_t generation = 0;
    get(&generation, "a");
    put(generation, "a", (size_t)17 * MB);
    put(generation, "huge", (size_t)33 * MB);
    assert_string_equal(get(&generation, "huge"), "absent");
    assert_string_equal(get(&generation, "a"), "a");
    put(generation, "b", (size_t)17 * MB);
    assert_string_equal(get(&generation, "a"), "absent");
    assert_string_equal(get(&generation, "b"), "b");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_file_is_kept_until_the_store_changes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_file_that_was_overtaken_while_it_was_built_is_not_served, set_up, tear_down),
        cmocka_unit_test_setup_teardown(it_holds_no_more_than_its_size, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
