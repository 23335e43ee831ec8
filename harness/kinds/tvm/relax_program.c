#include "harness/kinds/tvm/relax_program.h"

#include <inttypes.h>

static const uint64_t MAGIC = 0xD225DE2F4214151D, MAGIC_WITH_SCOPES = 0xD225DE2F4214151E;
enum { TYPE_INTEGER = 1, TYPE_REAL = 3, TYPE_TYPE = 5, TYPE_TEXT = 65, TYPE_SHAPE = 69, TYPE_TENSOR = 70 };
enum { FUNCTION_BYTECODE = 1 };
enum { OPCODE_CALL = 1, OPCODE_RETURN, OPCODE_GOTO, OPCODE_IF };
enum { WORD = sizeof(uint64_t), OPERAND_BITS = 56 };

/* Past the end it gives zeros, and stays `broken`. */
struct reader {
    struct arena *arena;
    const uint8_t *at;
    size_t left;
    bool broken;
};

static const uint8_t *take(struct reader *in, uint64_t size) {
    in->broken |= size > in->left;
    if (in->broken) return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

static uint64_t read_number(struct reader *in, size_t size) {
    const uint8_t *bytes = take(in, size);
    uint64_t number = 0;
    if (bytes) memcpy(&number, bytes, size);
    return number;
}

/* Of items that take at least `size` bytes each. */
static size_t read_count(struct reader *in, size_t size) {
    uint64_t count = read_number(in, WORD);
    in->broken |= count > in->left / size;
    return in->broken ? 0 : count;
}

static struct reader read_list(struct reader *in, size_t size) {
    size_t length = size * read_count(in, size);
    const uint8_t *start = take(in, length);
    return (struct reader){in->arena, start, length, in->broken};
}

static const char *read_string(struct reader *in) {
    struct reader text = read_list(in, 1);
    return text.left ? arena_strndup(in->arena, (const char *)text.at, text.left) : "";
}

static void read_functions(struct reader *in, struct relax_program *program) {
    for (size_t count = read_count(in, WORD); count && !in->broken; count--) {
        struct relax_function *function = ARENA_PUSH(in->arena, program->functions, program->function_count);
        *function = (struct relax_function){.is_bytecode = read_number(in, sizeof(int32_t)) == FUNCTION_BYTECODE};
        function->name = read_string(in);
        function->start = read_number(in, WORD);
        function->end = read_number(in, WORD);
        take(in, 2 * (size_t)WORD); /* the numbers of its arguments and its registers */
        for (size_t names = read_count(in, WORD); names; names--)
            strings_push(in->arena, &function->parameters, read_string(in));
    }
}

static void skip_memory_scopes(struct reader *in) {
    for (size_t count = read_count(in, WORD); count; count--) {
        take(in, WORD);
        read_list(in, 1);
    }
}

static const char *read_type(struct reader *in) {
    struct strings names = dtype_names(in->arena);
    unsigned code = (unsigned)read_number(in, 1), bits = (unsigned)read_number(in, 1);
    unsigned lanes = (unsigned)read_number(in, 2);
    for (size_t i = 0; lanes == 1 && i < names.count; i++) {
        const struct dtype *type = dtype_find(names.items[i]);
        if (type->class == code && 8 * type->size == bits) return type->name;
    }
    return arena_printf(in->arena, "DLPack's (%u, %u, %u)", code, bits, lanes);
}

static struct strings read_sizes(struct reader *in, size_t rank) {
    struct strings shape = {0};
    for (; rank && !in->broken; rank--) strings_printf(in->arena, &shape, "%" PRId64, (int64_t)read_number(in, WORD));
    return shape;
}

static struct relax_constant read_tensor(struct reader *in) {
    take(in, 3 * (size_t)WORD); /* a magic number, a reserved word and the device */
    size_t rank = read_number(in, sizeof(int32_t));
    struct relax_constant tensor = {CONSTANT_TENSOR, .text = read_type(in)};
    tensor.shape = read_sizes(in, rank);
    read_list(in, 1);
    return tensor;
}

static struct relax_constant read_constant(struct reader *in) {
    switch (read_number(in, sizeof(int32_t))) {
    case TYPE_TEXT: return (struct relax_constant){CONSTANT_TEXT, .text = read_string(in)};
    case TYPE_TYPE: return (struct relax_constant){CONSTANT_TYPE, .text = read_type(in)};
    case TYPE_SHAPE: return (struct relax_constant){CONSTANT_SHAPE, .shape = read_sizes(in, read_count(in, WORD))};
    case TYPE_TENSOR: return read_tensor(in);
    case TYPE_INTEGER:
    case TYPE_REAL: take(in, WORD); break;
    default: in->broken = true;
    }
    return (struct relax_constant){.kind = CONSTANT_OTHER};
}

/* Its kind is in the highest byte, and a signed value in the rest. */
static struct relax_operand read_operand(struct reader *in, const struct relax_program *program) {
    uint64_t word = read_number(in, WORD), kind = word >> OPERAND_BITS;
    int64_t value = (int64_t)(word << (64 - OPERAND_BITS)) >> (64 - OPERAND_BITS);
    in->broken |= kind > OPERAND_FUNCTION || (kind == OPERAND_CONSTANT && (size_t)value >= program->constant_count) ||
                  (kind == OPERAND_FUNCTION && (size_t)value >= program->function_count);
    return (struct relax_operand){in->broken ? OPERAND_NUMBER : kind, value};
}

static struct relax_instruction read_instruction(struct reader *in, const struct relax_program *program) {
    uint64_t opcode = read_number(in, WORD);
    struct relax_instruction instruction = {opcode == OPCODE_RETURN ? RELAX_RETURN : RELAX_JUMP,
                                            .result = (int64_t)read_number(in, WORD)};
    in->broken |= opcode < OPCODE_CALL || opcode > OPCODE_IF;
    if (opcode == OPCODE_IF) take(in, WORD);
    if (opcode != OPCODE_CALL) return instruction;
    uint64_t callee = read_number(in, WORD);
    in->broken |= callee >= program->function_count;
    instruction.kind = RELAX_CALL;
    instruction.callee = in->broken ? NULL : &program->functions[callee];
    instruction.count = read_count(in, WORD);
    instruction.operands = arena_alloc(in->arena, instruction.count + 1, sizeof *instruction.operands);
    for (size_t i = 0; i < instruction.count; i++) instruction.operands[i] = read_operand(in, program);
    return instruction;
}

static bool read_executable(struct reader *in, struct relax_program *program) {
    uint64_t magic = read_number(in, WORD);
    if (magic != MAGIC && magic != MAGIC_WITH_SCOPES) return false;
    read_list(in, 1); /* a version that TVM never raises */
    read_functions(in, program);
    if (magic == MAGIC_WITH_SCOPES) skip_memory_scopes(in);
    for (size_t count = read_count(in, sizeof(int32_t)); count && !in->broken; count--)
        *ARENA_PUSH(in->arena, program->constants, program->constant_count) = read_constant(in);
    read_list(in, WORD); /* where each instruction starts */
    struct reader code = read_list(in, WORD);
    while (code.left && !code.broken)
        *ARENA_PUSH(in->arena, program->instructions, program->instruction_count) = read_instruction(&code, program);
    for (const struct relax_function *each = program->functions; each < program->functions + program->function_count;
         each++)
        if (each->is_bytecode && (each->start > each->end || each->end > program->instruction_count)) return false;
    return !code.broken && !in->left;
}

/* The modules come after two lists that say which imports which. The library itself is one, and has no content. */
bool relax_program_parse(struct arena *arena, struct relax_program *program, const uint8_t *bytes, size_t length,
                         struct error *err) {
    struct reader in = read_list(&(struct reader){arena, bytes, .left = length}, 1);
    *program = (struct relax_program){0};
    read_list(&in, WORD);
    read_list(&in, WORD);
    if (!text_equal(read_string(&in), "relax.VMExecutable")) {
        error_set(err, ERR_FAILED, "the library has no program for Relax's VM");
        return fail_hint(err, "entry needs what export_library writes after tvm.compile of a Relax module");
    }
    struct reader executable = read_list(&in, 1);
    if (read_executable(&executable, program)) return true;
    error_set(err, ERR_FAILED, "the library's program for Relax's VM is in a format that is not known");
    return fail_hint(err, "give args: the function's parameters, and then the tensors that it returns");
}
