/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include "base/random.h"
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t length, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) {
    static fuzz_target *target;
    const char *name = target ? NULL : getenv("FUZZ_TARGET");
    if (name) target = fuzz_find(name);
    if (!target) fuzz_broken(__FILE__, __LINE__, "FUZZ_TARGET must name a folder of tests/fuzz/inputs");
    fuzz_run(target, data, length);
    return 0;
}

/* A quoted string, a word or a number. */
struct token {
    size_t at, length;
};

static bool is_in_word(uint8_t byte) {
    return isalnum(byte) || (byte && strchr("_.+-", byte));
}

static struct token pick_token(struct random *random, const uint8_t *data, size_t length) {
    struct token picked = {0};
    for (size_t at = 0, seen = 0, end = 0; at < length; at = end) {
        const uint8_t *quote = data[at] == '"' ? memchr(data + at + 1, '"', length - at - 1) : NULL;
        for (end = quote ? (size_t)(quote - data) + 1 : at; !quote && end < length && is_in_word(data[end]);) end++;
        if (end == at)
            end++;
        else if (random_below(random, ++seen) == 0)
            picked = (struct token){at, end - at};
    }
    return picked;
}

static void make_value(struct text *out, struct random *random, const uint8_t *data, size_t length, struct token old) {
    static const char *const edges[] = {"0",
                                        "1",
                                        "-1",
                                        "2",
                                        "0.5",
                                        "-0.0",
                                        "1e100",
                                        "-1e100",
                                        "1e-100",
                                        "5e-324",
                                        "1.7e308",
                                        "nan",
                                        "inf",
                                        "65536",
                                        "2147483647",
                                        "2147483648",
                                        "4294967296",
                                        "9007199254740993",
                                        "9223372036854775807",
                                        "true",
                                        "false",
                                        "null",
                                        "[]",
                                        "{}",
                                        "[[]]",
                                        "[1, 2]",
                                        "[\"a\"]",
                                        "\"\"",
                                        "\" \"",
                                        "\"/\"",
                                        "\"a\\nb\"",
                                        "\"\\u0001\"",
                                        "\"\xf4\x80\x80\x80\""};
    uint8_t inner[256];
    uint64_t way = random_below(random, 32);
    struct token other = pick_token(random, data, length);
    size_t quotes = data[old.at] == '"', size = old.length - 2 * quotes;
    if (way < 10) {
        text_printf(out, "%s", edges[random_below(random, ARRAY_LEN(edges))]);
    } else if (way < 20 || size > sizeof inner) {
        text_append(out, data + other.at, other.length);
    } else if (way == 20) {
        text_printf(out, "\"%04200d\"", 0);
    } else {
        size = LLVMFuzzerMutate(memcpy(inner, data + old.at + quotes, size), size, sizeof inner);
        text_append(out, "\"", quotes);
        text_append(out, inner, size);
        text_append(out, "\"", quotes);
    }
}

/* Most changes of bytes get no further than jansson or toml++, so two mutations in three replace one whole value. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t length, size_t room, unsigned seed) {
    struct random random = {seed};
    struct token old = random_below(&random, 3) ? pick_token(&random, data, length) : (struct token){0};
    if (!old.length) return LLVMFuzzerMutate(data, length, room);
    struct text out = {0};
    text_append(&out, data, old.at);
    make_value(&out, &random, data, length, old);
    text_append(&out, data + old.at + old.length, length - old.at - old.length);
    if (out.length <= room) memcpy(data, out.data, length = out.length);
    text_free(&out);
    return length;
}
