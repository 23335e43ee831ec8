#include "base/file.h"
#include "harness/kinds/xrt/xrt.h"
#include "tests/unit/test.h"

TEST(the_firmware_comes_from_the_driver_or_the_card_and_the_unknown_is_left_out) {
    static const struct {
        const char *bdf, *platform, *host, *expected;
    } cases[] = {
        {"0000:c5:00.1", "{\"platforms\": [{\"status\": {\"power_mode\": \"Default\"}}]}",
         "{\"drivers\": [{\"name\": \"amdxdna\", \"version\": \"unknown\"}]}",
         "{\"address\":\"0000:c5:00.1\",\"power_mode\":\"Default\",\"driver\":\"amdxdna\",\"firmware\":\"1.5.5.391\"}"
         "\n"},
        {"0000:3b:00.1",
         "{\"platforms\": [{\"status\": {\"power_mode\": \"not supported\"}, "
         "\"controller\": {\"satellite_controller\": {\"version\": \"4.6.20\"}}}]}",
         "{\"drivers\": \"\"}", "{\"address\":\"0000:3b:00.1\",\"firmware\":\"4.6.20\"}\n"},
        {NULL, "no JSON", NULL, "{}\n"},
    };
    struct arena arena = {0};
    struct error err = {0};
    char root[] = "/tmp/plumbline-sys-XXXXXX";
    assert_non_null(mkdtemp(root));
    const char *folder = path_join(&arena, root, "sys/bus/pci/devices/0000:c5:00.1");
    assert_ok(folder_make(folder, &err) && file_write(path_join(&arena, folder, "fw_version"), "1.5.5.391\n", 10, &err),
              &err);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        json_t *told = json_own(&arena, json_pack("{ss*ss*ss*}", "bdf", cases[i].bdf, "platform", cases[i].platform,
                                                  "host", cases[i].host));
        assert_string_equal(json_format(&arena, xrt_describe_device(&arena, told, root)), cases[i].expected);
    }
    assert_ok(file_remove_tree(root, &err), &err);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_firmware_comes_from_the_driver_or_the_card_and_the_unknown_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
