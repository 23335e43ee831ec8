#include "harness/kinds/tvm/relax_signature.h"

#include "base/suggest.h"

/* A step is an instruction, an operand or a new register. After the last, the result stays unknown. */
enum { MOST_DEPTH = 16, MOST_STEPS = 1 << 21, MOST_REGISTERS = 1 << 18, MOST_FIELDS = 1 << 16 };

struct walk {
    struct arena *arena;
    const struct relax_program *program;
    const struct map *kernels;
    size_t depth, steps;
};

/* The registers of one call of a function. */
struct frame {
    struct walk *walk;
    struct relax_value **registers;
    size_t count;
};

static struct relax_value *new_value(struct arena *arena, struct relax_value value) {
    return memcpy(arena_alloc(arena, 1, sizeof value), &value, sizeof value);
}

static struct relax_value *unknown(struct arena *arena) {
    return new_value(arena, (struct relax_value){.kind = VALUE_UNKNOWN});
}

static struct relax_value *new_tensor(struct arena *arena, const char *type, struct strings shape) {
    return new_value(arena, (struct relax_value){VALUE_TENSOR, .tensor = {NULL, type, true, shape}});
}

/* The end of one item of a list: its comma, or the bracket that closes the list. */
static const char *end_of_item(const char *at) {
    for (size_t depth = 0; *at && (depth || !strchr(",)", *at)); at++) depth += (*at == '(') - (size_t)(*at == ')');
    return at;
}

static struct relax_value *parse_annotation(struct arena *arena, const char *text, size_t depth) {
    struct relax_value *value = unknown(arena);
    if (tvm_annotation_parse(arena, &value->tensor, text)) value->kind = VALUE_TENSOR;
    if (depth == MOST_DEPTH || !(text_starts(text, "R.Tuple(") || text_starts(text, "T.Tuple("))) return value;
    value->kind = VALUE_TUPLE;
    for (const char *at = strchr(text, '('); *at && *at != ')' && at[1] != ')'; at = end_of_item(at)) {
        at += 1 + (at[1] == ' ');
        *ARENA_PUSH(arena, value->items, value->count) = parse_annotation(arena, at, depth + 1);
    }
    return value;
}

/* `place` is "return" or as "param[0]". NULL if that has none. */
static struct relax_value *find_annotation(const struct walk *walk, const char *function, const char *place) {
    static const char KEY[] = ", annotation=";
    const struct relax_program *program = walk->program;
    const char *start = arena_printf(walk->arena, "ErrorContext(fn=%s, loc=%s, ", function, place);
    for (const struct relax_constant *each = program->constants; each < program->constants + program->constant_count;
         each++)
        if (each->kind == CONSTANT_TEXT && text_starts(each->text, start) && strstr(each->text, KEY))
            return parse_annotation(walk->arena, strstr(each->text, KEY) + strlen(KEY), 0);
    return NULL;
}

static struct relax_value **grow_to(struct walk *walk, struct relax_value ***values, size_t *count, size_t index) {
    for (; *count <= index; walk->steps++) *ARENA_PUSH(walk->arena, *values, *count) = unknown(walk->arena);
    return &(*values)[index];
}

/* The VM's special registers have huge numbers, and hold nothing of interest. */
static struct relax_value **register_at(struct frame *frame, int64_t number) {
    struct arena *arena = frame->walk->arena;
    if ((uint64_t)number < MOST_REGISTERS)
        return grow_to(frame->walk, &frame->registers, &frame->count, (size_t)number);
    struct relax_value **special = arena_alloc(arena, 1, sizeof(struct relax_value *));
    *special = new_value(arena, (struct relax_value){.kind = VALUE_OTHER});
    return special;
}

/* One of kind CONSTANT_OTHER if the operand is no constant, or missing. */
static struct relax_constant constant_at(const struct frame *frame, const struct relax_instruction *call, size_t at) {
    bool is_constant = at < call->count && call->operands[at].kind == OPERAND_CONSTANT;
    return is_constant ? frame->walk->program->constants[call->operands[at].value] : (struct relax_constant){0};
}

static struct relax_value *value_at(struct frame *frame, const struct relax_instruction *call, size_t at) {
    struct relax_constant constant = constant_at(frame, call, at);
    if (at < call->count && call->operands[at].kind == OPERAND_REGISTER)
        return *register_at(frame, call->operands[at].value);
    return constant.kind == CONSTANT_TENSOR ? new_tensor(frame->walk->arena, constant.text, constant.shape)
                                            : new_value(frame->walk->arena, (struct relax_value){.kind = VALUE_OTHER});
}

static struct relax_value *values_of(struct frame *frame, const struct relax_instruction *call) {
    struct relax_value *tuple = new_value(frame->walk->arena, (struct relax_value){.kind = VALUE_TUPLE});
    for (size_t i = 0; i < call->count; i++)
        *ARENA_PUSH(frame->walk->arena, tuple->items, tuple->count) = value_at(frame, call, i);
    return tuple;
}

static struct relax_value *follow_getitem(struct frame *frame, const struct relax_instruction *call) {
    struct relax_value *tuple = value_at(frame, call, 0);
    if (tuple->kind == VALUE_UNKNOWN) tuple->kind = VALUE_TUPLE;
    if (tuple->kind != VALUE_TUPLE || call->count < 2 || call->operands[1].kind != OPERAND_NUMBER ||
        (uint64_t)call->operands[1].value >= MOST_FIELDS)
        return unknown(frame->walk->arena);
    return *grow_to(frame->walk, &tuple->items, &tuple->count, (size_t)call->operands[1].value);
}

static struct relax_value *follow_allocation(struct frame *frame, const struct relax_instruction *call) {
    struct relax_constant shape = constant_at(frame, call, 2), type = constant_at(frame, call, 3);
    return shape.kind == CONSTANT_SHAPE && type.kind == CONSTANT_TYPE
               ? new_tensor(frame->walk->arena, type.text, shape.shape)
               : unknown(frame->walk->arena);
}

static struct relax_value *follow_reshape(struct frame *frame, const struct relax_instruction *call) {
    struct relax_value *whole = value_at(frame, call, 0);
    struct relax_constant shape = constant_at(frame, call, 1);
    whole->is_used = true;
    if (whole->kind == VALUE_TENSOR && shape.kind == CONSTANT_SHAPE)
        return new_tensor(frame->walk->arena, whole->tensor.type, shape.shape);
    return new_value(frame->walk->arena, (struct relax_value){VALUE_UNKNOWN, .viewed = whole});
}

/* A view holds all of what it views, so its shape will do for that too. */
static void learn(struct relax_value *value, const struct tvm_parameter *parameter) {
    for (; value && value->kind == VALUE_UNKNOWN && parameter->is_tensor; value = value->viewed) {
        value->kind = VALUE_TENSOR;
        value->tensor = *parameter;
    }
}

/* The VM calls a kernel that takes sizes through a function of its own, which gets the kernel first. */
static struct relax_value *follow_kernel(struct frame *frame, const struct relax_instruction *call) {
    size_t first = text_equal(call->callee->name, "vm.builtin.call_tir_dyn") && call->count &&
                   call->operands->kind == OPERAND_FUNCTION;
    const struct relax_function *callee =
        first ? &frame->walk->program->functions[call->operands->value] : call->callee;
    const struct tvm_signature *signature = map_get(frame->walk->kernels, callee->name);
    for (size_t i = first; i < call->count; i++) {
        struct relax_value *value = value_at(frame, call, i);
        value->is_used = true;
        if (signature && i - first < signature->count) learn(value, &signature->parameters[i - first]);
    }
    return unknown(frame->walk->arena);
}

static struct relax_value *follow_function(struct walk *walk, const struct relax_function *function,
                                           struct relax_value **args, size_t count);

static struct relax_value *follow_call(struct frame *frame, const struct relax_instruction *call) {
    const char *name = call->callee->name;
    if (call->callee->is_bytecode)
        return follow_function(frame->walk, call->callee, values_of(frame, call)->items, call->count);
    if (text_equal(name, "vm.builtin.make_tuple")) return values_of(frame, call);
    if (text_equal(name, "vm.builtin.tuple_getitem")) return follow_getitem(frame, call);
    if (text_equal(name, "vm.builtin.alloc_tensor")) return follow_allocation(frame, call);
    if (text_equal(name, "vm.builtin.reshape")) return follow_reshape(frame, call);
    if (text_equal(name, "vm.builtin.copy") || text_equal(name, "vm.builtin.ensure_zero_offset") ||
        text_equal(name, "vm.builtin.to_device"))
        return value_at(frame, call, 0);
    return follow_kernel(frame, call);
}

/* The branches of an `if` are followed one after the other, so a register that one has freed keeps its value. */
static struct relax_value *follow_function(struct walk *walk, const struct relax_function *function,
                                           struct relax_value **args, size_t count) {
    struct frame frame = {.walk = walk};
    struct relax_value *result = unknown(walk->arena);
    if (walk->depth == MOST_DEPTH) return result;
    walk->depth++;
    for (size_t i = 0; i < count; i++) *register_at(&frame, (int64_t)i) = args[i];
    for (size_t i = function->start; i < function->end && walk->steps++ < MOST_STEPS; i++) {
        const struct relax_instruction *instruction = &walk->program->instructions[i];
        if (instruction->kind == RELAX_RETURN) result = *register_at(&frame, instruction->result);
        if (instruction->kind != RELAX_CALL) continue;
        walk->steps += instruction->count;
        bool frees = text_equal(instruction->callee->name, "vm.builtin.null_value");
        if (frees && (*register_at(&frame, instruction->result))->is_used) continue;
        struct relax_value *value = frees ? new_value(walk->arena, (struct relax_value){.kind = VALUE_OTHER})
                                          : follow_call(&frame, instruction);
        *register_at(&frame, instruction->result) = value;
    }
    walk->depth--;
    return result;
}

static bool find_function(struct arena *arena, const struct relax_function **found, const struct relax_program *program,
                          const char *name, struct error *err) {
    struct strings names = {0};
    for (*found = program->functions; *found < program->functions + program->function_count; ++*found) {
        if ((*found)->is_bytecode && text_equal((*found)->name, name)) return true;
        if ((*found)->is_bytecode) strings_push(arena, &names, (*found)->name);
    }
    if (!names.count) {
        error_set(err, ERR_FAILED, "the library's Relax functions were compiled to machine code");
        return fail_hint(err, "give args: the function's parameters, and then the tensors that it returns");
    }
    error_set(err, ERR_FAILED, "the library has no Relax function \"%s\"", name);
    return suggest_hint(err, name, names);
}

bool relax_signature_find(struct arena *arena, struct relax_signature *signature, const struct relax_program *program,
                          const struct map *kernels, const char *name, struct error *err) {
    struct walk walk = {arena, program, .kernels = kernels};
    const struct relax_function *function = NULL;
    size_t count = 0;
    if (!find_function(arena, &function, program, name, err)) return false;
    *signature = (struct relax_signature){.names = function->parameters};
    for (size_t i = 0; i < function->parameters.count; i++) {
        struct relax_value *annotated = find_annotation(&walk, name, arena_printf(arena, "param[%zu]", i));
        *ARENA_PUSH(arena, signature->parameters, count) = annotated ? annotated : unknown(arena);
    }
    struct relax_value *returned = follow_function(&walk, function, signature->parameters, count);
    struct relax_value *annotated = find_annotation(&walk, name, "return");
    signature->result = annotated && annotated->kind != VALUE_UNKNOWN ? annotated : returned;
    return true;
}
