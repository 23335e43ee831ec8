#include "harness/build/bundle.h"

#include "tests/unit/test.h"

/* As the first release wrote it. */
static const char RELEASED[] =
    "{\"hash\":\"ab\",\"code_size\":321,\"has_library\":true,\"runtime\":[\"librt.so\"],"
    "\"libraries\":{\"librt.so\":\"cd\",\"libm.so.6\":\"system\"},\"files\":{\"xclbin\":\"ef\"},"
    "\"settings\":[\"arg\",\"a\\r\\u0001\"],\"instructions\":\"01\",\"instruction_count\":40,"
    "\"vector_instructions\":0}";

TEST(released_facts_are_read_and_written_back_unchanged) {
    struct arena arena = {0};
    struct bundle_facts facts;
    json_t *json = json_own(&arena, json_loads(RELEASED, 0, NULL));
    assert_true(bundle_facts_read(&arena, &facts, json));
    assert_string_equal(facts.artifact.libraries.items[0].version, "cd");
    assert_string_equal(facts.artifact.libraries.items[1].version, SYSTEM_LIBRARY);
    assert_int_equal(facts.code_size, 321);
    assert_true(json_equal(json, json_own(&arena, bundle_facts_json(&facts))));
    arena_free(&arena);
}

TEST(a_missing_or_mistyped_member_is_refused) {
    struct arena arena = {0};
    struct bundle_facts facts;
    json_t *whole = json_own(&arena, json_loads(RELEASED, 0, NULL)), *value = NULL;
    const char *key = NULL;
    json_object_foreach(whole, key, value) {
        json_t *damaged = json_own(&arena, json_copy(whole));
        json_object_set_new(damaged, key, json_pack("[i]", 1));
        assert_false(bundle_facts_read(&arena, &facts, damaged));
        json_object_del(damaged, key);
        assert_int_equal(bundle_facts_read(&arena, &facts, damaged), text_equal(key, "instructions"));
    }
    assert_false(bundle_facts_read(&arena, &facts, NULL));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_facts_are_read_and_written_back_unchanged),
        cmocka_unit_test(a_missing_or_mistyped_member_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
