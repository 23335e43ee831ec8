#include "harness/build/fingerprint.h"

#include "base/file.h"
#include "tests/unit/test.h"

#include <unistd.h>

/* A regular file whose first bytes give EIO, even to root. */
static const char UNREADABLE[] = "/proc/self/mem";

TEST(a_file_that_cannot_be_read_is_neither_absent_nor_unchanged) {
    struct arena arena = {0};
    struct error err;
    struct fingerprints first = {.arena = &arena}, second = {.arena = &arena};
    char folder[] = "/tmp/fingerprint-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *path = path_join(&arena, folder, "input");
    json_t *absent = json_own(&arena, json_array());
    assert_true(fingerprints_add(&first, absent, path, NULL));
    assert_true(fingerprints_match(&second, absent));

    assert_int_equal(symlink(UNREADABLE, path), 0);
    assert_false(fingerprints_match(&second, absent));
    struct fingerprint one = fingerprint_take(&first, path), other = fingerprint_take(&second, path);
    assert_string_not_equal(one.digest.hex, other.digest.hex);
    assert_ok(file_remove_tree(folder, &err), &err);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_that_cannot_be_read_is_neither_absent_nor_unchanged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
