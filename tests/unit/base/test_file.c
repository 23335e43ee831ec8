#include "base/file.h"
#include "base/partial.h"

#include "tests/unit/test.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct arena arena;
static struct error err;
static char *folder;

static int make_folder(void **state) {
    (void)state;
    folder = mkdtemp(arena_strdup(&arena, P_tmpdir "/plumbline-file-XXXXXX"));
    return !folder;
}

static int remove_folder(void **state) {
    (void)state;
    bool removed = file_remove_tree(folder, &err);
    arena_free(&arena);
    return !removed;
}

static const char *in_folder(const char *name) {
    return path_join(&arena, folder, name);
}

static struct strings names_in(const char *path) {
    struct strings names;
    assert_ok(folder_list(&arena, &names, path, &err), &err);
    return names;
}

/* Runs it in a new process that may write one byte to a file. At the second it is killed, or else the write fails. */
static void cut_short(bool (*work)(void), bool killed) {
    int status = 0;
    pid_t child = fork();
    if (!child) {
        signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, 1});
        _exit(work());
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(killed ? WIFSIGNALED(status) : status == 0);
}

static bool write_two_bytes(void) {
    return file_write(in_folder("to"), "ab", 2, &err);
}

static bool copy_program(void) {
    return file_copy("/proc/self/exe", in_folder("to"), &err);
}

static bool make_data(void) {
    const char *absolute = NULL;
    return folder_make_data(&arena, &absolute, in_folder("data/"), &err);
}

TEST(a_write_or_copy_that_is_cut_short_leaves_the_old_file) {
    assert_ok(file_write(in_folder("to"), "old", 3, &err), &err);
    for (int killed = 0; killed < 2; killed++) {
        cut_short(write_two_bytes, killed);
        cut_short(copy_program, killed);
        assert_string_equal(file_read_value(&arena, in_folder("to")), "old");
        if (!killed) assert_int_equal(names_in(folder).count, 1);
    }
}

TEST(the_next_writer_removes_only_what_killed_ones_left) {
    const char *same_folder = in_folder(".");
    const struct partial_file *live = partial_create(&arena, same_folder, 0600);
    assert_ok(file_write(path_join(&arena, same_folder, ".partial-theirs"), "", 0, &err), &err);
    cut_short(write_two_bytes, true);
    assert_int_equal(names_in(folder).count, 3);
    assert_ok(write_two_bytes(), &err);
    assert_true(partial_install(&arena, live, in_folder("live"), false));
    assert_string_equal(strings_join(&arena, names_in(folder), " "), ".partial-theirs live to");
}

TEST(a_data_folder_is_never_without_its_gitignore) {
    cut_short(make_data, false);
    assert_false(file_exists(in_folder("data")));
    assert_ok(make_data(), &err);
    assert_string_equal(strings_join(&arena, names_in(folder), " "), "data");
    assert_string_equal(strings_join(&arena, names_in(in_folder("data")), " "), ".gitignore");
    assert_string_equal(file_read_value(&arena, in_folder("data/.gitignore")), "*");
}

TEST(what_cannot_be_examined_is_not_listed_as_a_file) {
    /* The folder's path is short enough for the system, and its child's is not. */
    struct text path = {0};
    struct strings files = {0};
    assert_ok(folder_make(in_folder("a-folder-with-a-long-name"), &err), &err);
    text_printf(&path, "%s", folder);
    while (path.length < PATH_MAX - 10) text_printf(&path, "/.");
    assert_false(folder_list_files(&arena, &files, text_finish(&path, &arena), NULL, &err));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_write_or_copy_that_is_cut_short_leaves_the_old_file, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(the_next_writer_removes_only_what_killed_ones_left, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(a_data_folder_is_never_without_its_gitignore, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(what_cannot_be_examined_is_not_listed_as_a_file, make_folder, remove_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
