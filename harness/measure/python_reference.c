/* A reference that is a Python function. call_reference.py is the other end, and describes the files between the two.
 */
#include "harness/build/script.h"
#include "harness/measure/parts.h"
#include "harness/measure/result.h"

extern const struct embedded_file reference_caller[];

struct reference_call {
    const struct function *function;
    const json_t *request;
};

/* NumPy lacks the small floats but for float16. A float32 holds each of their values. */
static struct arg as_numpy_has_it(const struct arg *arg) {
    struct arg same = *arg;
    if (!dtype_is_integer(arg->type) && arg->type->class != DTYPE_FLOAT) same.type = dtype_find("float32");
    return same;
}

static const char *array_path(struct arena *arena, const char *folder, size_t index, const char *ending) {
    return arena_printf(arena, "%s/%zu.%s", folder, index, ending);
}

/* Writes the elements of `from` in the type of `to`. */
static bool write_as(const char *path, const struct arg *to, const struct arg *from, void *elements,
                     struct error *err) {
    SCRATCH_ARENA(arena);
    void *converted = elements;
    if (to->type != from->type && !dataset_copy_arg(&arena, &converted, NULL, to, err)) return false;
    for (size_t i = 0; converted != elements && i < to->count; i++)
        dtype_store(to->type, converted, i, dtype_load(from->type, elements, i));
    return file_write(path, converted, arg_bytes(to), err);
}

static bool write_inputs(const void *context, struct making *making, struct error *err) {
    const struct reference_call *call = context;
    for (size_t i = 0; i < call->function->arg_count; i++) {
        SCRATCH_ARENA(arena);
        const struct arg *arg = &call->function->args[i], sent = as_numpy_has_it(arg);
        void *elements = NULL;
        if (arg_is_input(arg) && !(dataset_fill_arg(&arena, &elements, arg, err) &&
                                   write_as(array_path(&arena, making->scratch, i, "in"), &sent, arg, elements, err)))
            return false;
    }
    return json_write_file(path_join(making->arena, making->scratch, "request.json"), call->request, err);
}

static bool read_answer(struct making *making, struct error *err) {
    json_t *answer = NULL;
    if (!json_read_file(making->arena, &answer, path_join(making->arena, making->scratch, "answer.json"), err)) {
        error_set(err, ERR_FAILED, "Python ended before the function returned");
        return fail_hint(err, "return the outputs, and do not exit");
    }
    const char *cause = json_get_text(answer, "cause"), *hint = json_get_text(answer, "hint");
    if (!cause) return true;
    error_set(err, ERR_FAILED, "%s", cause);
    return fail_hint(err, "%s", hint ? hint : "");
}

static bool keep_outputs(const void *context, struct making *making, struct error *err) {
    const struct reference_call *call = context;
    if (!read_answer(making, err)) return false;
    for (size_t i = 0; i < call->function->arg_count; i++) {
        SCRATCH_ARENA(arena);
        const struct arg *arg = &call->function->args[i], got = as_numpy_has_it(arg);
        void *elements = NULL;
        if (arg_is_output(arg) &&
            !(array_file_read(&arena, &elements, &got, array_path(&arena, making->scratch, i, "out"), err) &&
              write_as(array_path(&arena, making->step.out, i, "bin"), arg, &got, elements, err)))
            return false;
    }
    return true;
}

static json_t *arg_json(const struct arg *arg, size_t index) {
    json_t *shape = json_array();
    for (size_t i = 0; i < arg->rank; i++) json_array_append_new(shape, json_integer(arg->shape[i]));
    return json_pack("{sosIsssosb}", "name", json_text(arg->name), "index", (json_int_t)index, "type",
                     as_numpy_has_it(arg).type->name, "shape", shape, "is_scalar", arg->role == ROLE_SCALAR);
}

static json_t *params_json(const struct bench_case *bench) {
    json_t *params = json_object();
    for (const struct param *param = bench->params; param < bench->params + bench->param_count; param++)
        if (strings_contain(bench->check.reference.words, param->name))
            json_object_set_new(params, param->name, param_json(param));
    return params;
}

static json_t *request_json(const struct builder *builder, const struct function *function,
                            const struct bench_case *bench) {
    const struct function *reference = builder->function;
    json_t *inputs = json_array(), *outputs = json_array();
    for (size_t i = 0; i < function->arg_count; i++) {
        if (arg_is_input(&function->args[i])) json_array_append_new(inputs, arg_json(&function->args[i], i));
        if (arg_is_output(&function->args[i])) json_array_append_new(outputs, arg_json(&function->args[i], i));
    }
    return json_own(builder->arena,
                    json_pack("{sososososo}", "file", json_text(builder_path(builder, reference->library)), "function",
                              json_text(reference->symbol), "inputs", inputs, "outputs", outputs, "params",
                              params_json(bench)));
}

bool python_reference_expect(struct builder builder, struct function *function, const struct bench_case *bench,
                             struct error *err) {
    struct arena *arena = builder.arena;
    builder.function = &bench->check.reference;
    struct reference_call call = {function, request_json(&builder, function, bench)};
    struct script script = {&builder, reference_caller, STRINGS(arena, json_format(arena, call.request)),
                            &call,    write_inputs,     keep_outputs};
    struct step step;
    for (const struct arg *arg = function->args; arg < function->args + function->arg_count; arg++)
        STRINGS_APPEND(arena, &script.key, dataset_describe_arg(arena, arg),
                       fingerprint_text(arena, &builder.cache->fingerprints, arg->file ? arg->file : ""));
    if (!script_get(&step, &script, err)) return false;
    for (size_t i = 0; i < function->arg_count; i++)
        if (arg_is_output(&function->args[i])) function->args[i].expected_file = array_path(arena, step.out, i, "bin");
    return true;
}
