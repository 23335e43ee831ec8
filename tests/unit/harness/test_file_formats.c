#include "harness/build/tools.h"
#include "harness/code/elf.h"
#include "harness/measure/dataset.h"
#include "tests/unit/harness/mutate.h"

#include "tests/unit/test.h"

#include <elf.h>

TEST(a_make_rule_gives_back_any_names) {
    static const char *const letters[][2] = {{"a", "a"}, {" ", "\\ "}, {"#", "\\#"},   {"$", "$$"},   {":", ":"},
                                             {"'", "'"}, {"é", "é"},   {"\\x", "\\x"}, {".o:", ".o:"}};
    struct random random = {6};
    for (int round = 0; round < 1000; round++) {
        struct arena arena = {0};
        struct text rule = {0}, names = {0};
        text_printf(&rule, "/a\\ b/0.o:");
        for (int i = 0; i < 12; i++) {
            const char *const *letter = letters[random_below(&random, ARRAY_LEN(letters))];
            text_printf(&names, "%s%s", i && i % 3 == 0 ? "|" : "", letter[0]);
            text_printf(&rule, "%s%s", i % 3 ? "" : i % 2 ? " \\\n " : " ", letter[1]);
        }
        struct strings found = words_split_rule(&arena, text_finish(&rule, &arena));
        assert_string_equal(strings_join(&arena, found, "|"), text_finish(&names, &arena));
        arena_free(&arena);
    }
}

TEST(pkg_config_words) {
    struct arena arena = {0};
    assert_string_equal(strings_join(&arena, words_split(&arena, " -I/a\\ b  -DX=\\\"$$\\\"\n\\"), "|"),
                        "-I/a b|-DX=\"$$\"|\\");
    arena_free(&arena);
}

static const char *npy(struct arena *arena, size_t *length, int version, const char *header) {
    struct text text = {0};
    uint32_t size = (uint32_t)strlen(header);
    text_printf(&text, "\x93NUMPY%c%c", version, 0);
    text_append(&text, &size, version == 1 ? 2 : 4);
    text_printf(&text, "%s%s", header, "twelve bytes");
    *length = text.length;
    return text_finish(&text, arena);
}

TEST(npy_headers_of_every_version_and_damaged_ones) {
    static const char *const headers[] = {
        "{'descr': '<V2', 'fortran_order': False, 'shape': (2, 3), }   \n",
        "{'shape':(2,3),'fortran_order':False,'descr':'<u2'}\n",
        "{'descr': '|V2', 'fortran_order': True, 'shape': (6,), }\n",
    };
    struct arg arg = {.name = "x", .type = dtype_find("bfloat16"), .rank = 2, .shape = {2, 3}, .count = 6};
    struct random random = {7};
    for (int round = 0; round < 3000; round++) {
        struct arena arena = {0};
        struct error err;
        size_t length = 0, offset = 0;
        const char *data = npy(&arena, &length, 1 + round % 3, headers[round / 3 % 3]);
        assert_ok(array_file_locate(&arena, &offset, &arg, data, length, &err), &err);
        assert_string_equal(data + offset, "twelve bytes");
        data = mutate(&arena, &random, data, &length);
        bool ok = array_file_locate(&arena, &offset, &arg, data, length, &err);
        assert_true(ok ? offset + 12 == length : err.kind == ERR_FAILED);
        arena_free(&arena);
    }
}

static const struct library {
    Elf64_Ehdr header;
    char code[16], names[16], build_id[8], debug[8];
    Elf64_Shdr sections[5];
} LIBRARY = {
    .header = {.e_ident = ELFMAG "\2", .e_shoff = offsetof(struct library, sections), .e_shnum = 5},
    .names = "\0f\0/a/search",
#define SECTION(member, type, flags)                                                                                   \
    {                                                                                                                  \
        .sh_type = (type), .sh_flags = (flags), .sh_offset = offsetof(struct library, member),                         \
        .sh_size = sizeof LIBRARY.member                                                                               \
    }
    .sections = {SECTION(code, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR),
                 SECTION(names, SHT_STRTAB, SHF_ALLOC),
                 SECTION(build_id, SHT_NOTE, SHF_ALLOC),
                 SECTION(debug, SHT_PROGBITS, 0),
                 {.sh_type = SHT_NOBITS, .sh_flags = SHF_ALLOC, .sh_size = 1 << 30}},
};

static bool matters(size_t offset) {
    struct library changed = LIBRARY;
    struct elf_summary before, after;
    ((char *)&changed)[offset] ^= 1;
    assert_true(elf_summarise_bytes(&before, (const char *)&LIBRARY, sizeof LIBRARY));
    assert_true(elf_summarise_bytes(&after, (const char *)&changed, sizeof changed));
    assert_int_equal(after.code_size, 16);
    return !text_equal(before.digest.hex, after.digest.hex);
}

TEST(only_what_is_loaded_and_run_is_the_code) {
    assert_true(matters(offsetof(struct library, code[15])));
    assert_true(matters(offsetof(struct library, names[1])));
    assert_true(matters(offsetof(struct library, sections[4].sh_size)));
    assert_false(matters(offsetof(struct library, names[8])));
    assert_false(matters(offsetof(struct library, build_id)));
    assert_false(matters(offsetof(struct library, debug)));
}

TEST(a_damaged_library_is_read_within_its_bounds) {
    struct random random = {8};
    for (int round = 0; round < 10000; round++) {
        struct arena arena = {0};
        struct elf_summary summary;
        size_t length = sizeof LIBRARY;
        const char *data = mutate(&arena, &random, (const char *)&LIBRARY, &length);
        if (elf_summarise_bytes(&summary, data, length)) assert_true(summary.code_size <= 5 * length);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_make_rule_gives_back_any_names),
        cmocka_unit_test(pkg_config_words),
        cmocka_unit_test(npy_headers_of_every_version_and_damaged_ones),
        cmocka_unit_test(only_what_is_loaded_and_run_is_the_code),
        cmocka_unit_test(a_damaged_library_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
