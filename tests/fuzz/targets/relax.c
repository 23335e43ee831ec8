/* The program for Relax's VM in a library, from its bytes to the arguments of each function. */
#include "harness/kinds/tvm/entry.h"
#include "harness/kinds/tvm/relax_signature.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_FUNCTIONS = 4 };

static void expand(const struct bench_case *bench, const struct relax_signature *signature) {
    struct bench_case *cases = NULL;
    size_t count = 0;
    struct error err = {0};
    if (!suite_expand(bench, &(struct found){.details = signature}, 1, &cases, &count, &err))
        fuzz_refused(&err, ERR_INPUT);
    else if (!cases->problem)
        fuzz_require_sound_case(cases);
}

bool fuzz_relax(struct arena *arena, const char *data, size_t length) {
    struct suite *suite = fuzz_suite_of(arena, "[[kernel]]\nname = 'k'\nkind = 'tvm'\nlibrary = 'm.so'\nentry = 'f'\n"
                                               "runtime = 'r.so'\nparams = { n = [3] }\n");
    struct relax_program program;
    struct tvm_signature multiply;
    struct map kernels = {0};
    struct error err = {0};
    if (!relax_program_parse(arena, &program, (const uint8_t *)data, length, &err))
        return fuzz_refused(&err, ERR_FAILED);
    require(tvm_signature_parse(arena, &multiply, "multiply(x: Tensor([8], float32), y: Tensor([8], float32))"));
    for (size_t i = 0; i < program.function_count; i++) map_put(arena, &kernels, program.functions[i].name, &multiply);
    for (size_t i = 0, tried = 0; i < program.function_count && tried < MOST_FUNCTIONS; i++) {
        struct relax_signature signature;
        if (!program.functions[i].is_bytecode) continue;
        require_ok(relax_signature_find(arena, &signature, &program, &kernels, program.functions[i].name, &err), &err);
        expand(suite->cases, &signature);
        tried++;
    }
    return true;
}
