#include "base/lock.h"

#include "base/file.h"
#include "tests/unit/test.h"

#include <unistd.h>

/* The notice of a wait goes here, which is the moment between opening the file and locking it. */
static ssize_t remove_and_release(void *holder, const char *bytes, size_t length) {
    (void)bytes;
    arena_free(holder);
    return (ssize_t)length;
}

TEST(a_lock_holds_though_its_last_holder_removed_the_file) {
    SCRATCH_ARENA(first);
    SCRATCH_ARENA(second);
    struct error err;
    bool is_busy = false;
    const char *path = file_remove_later(&second, arena_printf(&second, P_tmpdir "/plumbline-lock-%d", getpid()));
    assert_true(file_lock(&first, path, NULL, &err));
    file_remove_later(&first, path);
    FILE *errors = stderr;
    stderr = fopencookie(&first, "w", (cookie_io_functions_t){.write = remove_and_release});
    setvbuf(stderr, NULL, _IONBF, 0);
    bool is_taken = file_lock(&second, path, "waiting", &err);
    fclose(stderr);
    stderr = errors;
    assert_true(is_taken);
    assert_false(file_try_lock(&first, &is_busy, path, &err));
    assert_true(is_busy);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_lock_holds_though_its_last_holder_removed_the_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
