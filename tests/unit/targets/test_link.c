#include "base/random.h"
#include "targets/link.h"

#include "tests/unit/test.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* Gives a link whose other end is the descriptor, which has already said `text`. */
static struct link *hearing(const char *text, double patience, int *other) {
    struct link *link = NULL;
    struct error err;
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    assert_ok(link_open(&link, (struct link_options){ends[0], ends[0], patience, .listens_first = true}, &err), &err);
    *other = ends[1];
    return link;
}

TEST(what_came_before_the_end_is_delivered_and_then_the_reason) {
    static const char hello[] = "Last login: \x1e today\x1em12\n{\"type\":\"a\"}\n\x1eh0\n\n";
    static const struct {
        const char *rest, *reason;
        bool closes;
    } endings[] = {
        {"\x1em99\n{", "was closed", true},
        {"\x1em99\n{", "went silent", false},
        {"Broadcast message", "not Plumbline's", false},
        {"\x1em999999999\n", "not Plumbline's", false},
        {"\x1em2\n[]\n", "cannot be read", true},
    };
    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        struct arena arena = {0};
        struct error err;
        json_t *message = NULL;
        int other = -1;
        struct link *link =
            hearing(arena_printf(&arena, "%s%s", hello, endings[i].rest), endings[i].closes ? 60 : 0.2, &other);
        if (endings[i].closes) shutdown(other, SHUT_WR);
        assert_ok(message_receive(link, &arena, &message, 60, &err), &err);
        assert_string_equal(json_get_text(message, "type"), "a");
        while (message_receive(link, &arena, &message, 60, &err)) assert_null(message);
        assert_contains(err.cause, endings[i].reason);
        link_close(link);
        close(other);
        arena_free(&arena);
    }
}

TEST(frames_of_any_bytes_read_back_and_no_part_passes_for_one) {
    struct random random = {3};
    for (int i = 0; i < 200; i++) {
        char payload[120];
        struct text bytes = {0};
        struct frame frame = {0};
        size_t length = random_below(&random, sizeof payload);
        for (size_t j = 0; j < length; j++) payload[j] = "\x1e\nm1\0\xff"[random_below(&random, 6)];
        frame_append(&bytes, FRAME_BYTES, payload, length);
        for (size_t cut = 0; cut < bytes.length; cut++)
            assert_int_equal(frame_read(&frame, bytes.data, cut), FRAME_PARTIAL);
        assert_int_equal(frame_read(&frame, bytes.data, bytes.length), FRAME_WHOLE);
        assert_true(frame.size == bytes.length && frame.length == length);
        assert_memory_equal(frame.payload, payload, length);
        text_free(&bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_came_before_the_end_is_delivered_and_then_the_reason),
        cmocka_unit_test(frames_of_any_bytes_read_back_and_no_part_passes_for_one),
    };
    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
