/* C2TACO's samples, bound to a C function and to an expression. */
#include "harness/suite/examples.h"
#include "tests/fuzz/fuzz.h"

static const char SUITE[] =
    "examples = 'io.json'\nparams = { n = 8 }\n"
    "[[kernel]]\nname = 'axpy'\nsource = 'a.c'\n"
    "args = [{ name = 'n', type = 'int32', value = 'n' }, { name = 'factor', type = 'int8', value = 2 },\n"
    "  { name = 'x', type = 'float16', shape = ['n'] }, { name = 'y', type = 'uint64', shape = ['n'], role = 'inout' "
    "}]\n"
    "[[kernel]]\nname = 'gemv'\nkind = 'taco'\nexpression = 'y(i) = matrix(i,j) * x(j)'\nsizes = { i = 'n', j = 'n' "
    "}\n";

static bool bind(struct arena *arena, const struct bench_case *bench, const char *path) {
    struct bench_case *cases = NULL;
    size_t *numbers = NULL, count = 0;
    struct error err = {0};
    if (!examples_load(arena, &cases, &numbers, &count, bench, path, &err)) return fuzz_refused(&err, ERR_FAILED);
    require(count >= 1);
    for (size_t i = 0; i < count; i++) {
        size_t checked_outputs = 0;
        fuzz_require_sound_case(&cases[i]);
        for (size_t j = 0; j < cases[i].function.arg_count; j++) {
            const struct arg *arg = &cases[i].function.args[j];
            require(arg->role != ROLE_IN || arg->given);
            checked_outputs += arg->expected != NULL;
        }
        require(checked_outputs == 1);
    }
    return true;
}

bool fuzz_examples(struct arena *arena, const char *data, size_t length) {
    static struct arena lasting;
    static const struct suite *suite;
    if (!suite) suite = fuzz_suite_of(&lasting, SUITE);
    const char *path = fuzz_file(arena, "io.json", data, length);
    return bind(arena, &suite->cases[0], path) || bind(arena, &suite->cases[1], path);
}
