/* Whether this machine can run a package. */
#include "harness/kinds/hat/hat.h"

#include <ctype.h>

/* Accera lists every feature of the machine that built it, used or not. Only these, which a compiler picks by itself
 * for arithmetic, are held against a package. */
static const char NEEDED[] =
    "sse sse2 pni ssse3 sse41 sse42 sse4a avx avx2 avxvnni fma fma4 f16c xop gfni bmi1 bmi2 abm popcnt movbe "
    "avx512f avx512cd avx512dq avx512bw avx512vl avx512er avx512ifma avx512vbmi avx512vbmi2 avx512vnni avx512bitalg "
    "avx512vpopcntdq avx512bf16 avx512fp16 asimd asimdhp asimddp i8mm bf16 sve sve2 sme";

/* LLVM's and Accera's names, and then Linux's. */
static const char *const SYNONYMS[][2] = {
    {"sse3", "pni"},        {"sse4", "sse42"},  {"fma3", "fma"},   {"avx512", "avx512f"},
    {"bmi", "bmi1"},        {"lzcnt", "abm"},   {"neon", "asimd"}, {"fullfp16", "asimdhp"},
    {"dotprod", "asimddp"}, {"amd64", "x8664"}, {"x64", "x8664"},  {"arm64", "aarch64"},
};

/* "+sse4.1", "SSE4.1" and "sse4_1" are one. */
static const char *plain(struct arena *arena, const char *name) {
    char *letters = arena_strdup(arena, name), *end = letters;
    for (; *name; name++)
        if (isalnum((unsigned char)*name)) *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    return TEXT_LOOK_UP(SYNONYMS, letters, letters);
}

static struct strings missing_features(struct arena *arena, struct strings wanted, const char *features) {
    struct strings needed = strings_split(arena, NEEDED, " "), known = strings_split(arena, features, " ");
    struct strings missing = {0};
    for (size_t i = 0; i < known.count; i++) known.items[i] = plain(arena, known.items[i]);
    for (size_t i = 0; i < wanted.count; i++) {
        const char *written = wanted.items[i], *name = plain(arena, written);
        if (*written == '-' || !strings_contain(needed, name) || strings_contain(known, name)) continue;
        strings_push(arena, &missing, written + (*written == '+'));
        strings_push(arena, &known, name);
    }
    return missing;
}

bool hat_check_target(struct arena *arena, const struct hat_package *package, const char *architecture,
                      const char *features, struct error *err) {
    struct strings missing = features ? missing_features(arena, package->extensions, features) : (struct strings){0};
    if (*package->os && !text_equal(plain(arena, package->os), "linux"))
        error_set(err, ERR_SKIPPED, "the package is for %s, and this is Linux", package->os);
    else if (*package->architecture && !text_equal(plain(arena, package->architecture), plain(arena, architecture)))
        error_set(err, ERR_SKIPPED, "the package is for %s, and this is %s", package->architecture, architecture);
    else if (missing.count)
        error_set(err, ERR_SKIPPED, "the package needs %s, which this CPU lacks", strings_join(arena, missing, ", "));
    else
        return true;
    return fail_hint(err, "build it for this machine, or measure it on one that it was built for");
}
