#include "harness/code/instruction.h"

const char *instruction_class_name(enum instruction_class class) {
    static const char *const names[CLASS_COUNT] = {
        [CLASS_INTEGER] = "integer", [CLASS_FLOAT] = "float",   [CLASS_MOVE] = "move",     [CLASS_SHUFFLE] = "shuffle",
        [CLASS_DIVIDE] = "divide",   [CLASS_ROOT] = "root",     [CLASS_GATHER] = "gather", [CLASS_CONVERT] = "convert",
        [CLASS_ATOMIC] = "atomic",   [CLASS_BRANCH] = "branch", [CLASS_CALL] = "call",     [CLASS_PADDING] = "padding",
        [CLASS_OTHER] = "other",
    };
    return names[class];
}

#ifdef __x86_64__

#include <Zydis/Zydis.h>
#include <ctype.h>

enum { FIRST_VECTOR_REGISTER = 16, FIRST_MASK_REGISTER = 48, FLAGS_REGISTER = 56, X87_REGISTERS = 57 };

struct decoded {
    ZydisDecodedInstruction whole;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *name; /* its mnemonic without the "v" of AVX */
};

const char *instructions_absent(void) {
    return NULL;
}

static bool decode(struct decoded *decoded, const uint8_t *bytes, size_t available) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, &decoded->whole, decoded->operands)))
        return false;
    decoded->name = ZydisMnemonicGetString(decoded->whole.mnemonic);
    decoded->name += *decoded->name == 'v';
    return true;
}

static bool starts_with_any(const char *name, const char *const *prefixes) {
    while (*prefixes && !text_starts(name, *prefixes)) prefixes++;
    return *prefixes != NULL;
}
#define STARTS_WITH_ANY(name, ...) starts_with_any((name), (const char *const[]){__VA_ARGS__, NULL})

static bool is_atomic(const struct decoded *decoded) {
    bool has_memory = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    return (decoded->whole.attributes & ZYDIS_ATTRIB_HAS_LOCK) || text_equal(decoded->name, "mfence") ||
           (has_memory && text_equal(decoded->name, "xchg"));
}

/* Zydis files most vector instructions under their extension, so those are told apart by name. */
static enum instruction_class class_by_name(const struct decoded *decoded, bool is_float) {
    const char *name = decoded->name;
    if (STARTS_WITH_ANY(name, "div", "idiv", "fdiv", "fidiv", "fprem")) return CLASS_DIVIDE;
    if (STARTS_WITH_ANY(name, "sqrt", "fsqrt")) return CLASS_ROOT;
    if (STARTS_WITH_ANY(name, "cvt", "fist", "fild")) return CLASS_CONVERT;
    if (STARTS_WITH_ANY(name, "perm", "shuf", "pshuf", "unpck", "punpck", "insert", "extract", "pinsr", "pextr", "pack",
                        "palign", "align", "pperm", "movhlps", "movlhps", "movshdup", "movsldup", "compress",
                        "pcompress", "expand", "pexpand", "pslldq", "psrldq"))
        return CLASS_SHUFFLE;
    if (STARTS_WITH_ANY(name, "mov", "pmov", "kmov", "broadcast", "pbroadcast", "maskmov", "pmaskmov", "lddqu", "push",
                        "pop", "stos", "lods", "fld", "fst", "fxch", "xchg") &&
        !text_starts(name, "popcnt"))
        return CLASS_MOVE;
    return is_float ? CLASS_FLOAT : CLASS_INTEGER;
}

static enum instruction_class class_of(const struct decoded *decoded, bool is_float) {
    if (is_atomic(decoded)) return CLASS_ATOMIC;
    switch (decoded->whole.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR: return CLASS_BRANCH;
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_RET: return CLASS_CALL;
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP: return CLASS_PADDING;
    case ZYDIS_CATEGORY_GATHER:
    case ZYDIS_CATEGORY_AVX2GATHER:
    case ZYDIS_CATEGORY_SCATTER: return CLASS_GATHER;
    case ZYDIS_CATEGORY_CET:
    case ZYDIS_CATEGORY_INTERRUPT:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSTEM: return CLASS_OTHER;
    default:
        return STARTS_WITH_ANY(decoded->name, "zero", "pause", "ud", "cpuid", "ldmxcsr", "stmxcsr", "lfence", "sfence")
                   ? CLASS_OTHER
                   : class_by_name(decoded, is_float);
    }
}

static register_set register_bit(ZydisRegister name) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15) return 1ULL << (whole - ZYDIS_REGISTER_RAX);
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return 1ULL << (FIRST_VECTOR_REGISTER + whole - ZYDIS_REGISTER_ZMM0);
    /* Mask 0 stands for no mask. */
    if (name > ZYDIS_REGISTER_K0 && name <= ZYDIS_REGISTER_K7)
        return 1ULL << (FIRST_MASK_REGISTER + name - ZYDIS_REGISTER_K0);
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_X87) return 1ULL << X87_REGISTERS;
    return ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_FLAGS ? 1ULL << FLAGS_REGISTER : 0;
}

static void read_memory_operand(struct instruction *instruction, const ZydisDecodedOperand *operand) {
    register_set registers = register_bit(operand->mem.base) | register_bit(operand->mem.index);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        instruction->reads |= registers;
        return;
    }
    instruction->address_reads |= registers;
    instruction->loads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    instruction->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    instruction->is_indexed = operand->mem.index != ZYDIS_REGISTER_NONE;
    instruction->displacement = operand->mem.disp.value;
}

static void read_operands(struct instruction *instruction, const struct decoded *decoded) {
    for (const ZydisDecodedOperand *operand = decoded->operands;
         operand < decoded->operands + decoded->whole.operand_count; operand++) {
        bool is_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
        if (is_memory ? operand->mem.base == ZYDIS_REGISTER_RIP
                      : operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
            ZydisCalcAbsoluteAddress(&decoded->whole, operand, instruction->address, &instruction->target);
        if (is_memory) read_memory_operand(instruction, operand);
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
        /* A conditional write keeps the old value where it does not happen, but no shift waits for the flags. */
        if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
            instruction->reads |= register_bit(operand->reg.value) & ~(1ULL << FLAGS_REGISTER);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) instruction->reads |= register_bit(operand->reg.value);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) instruction->writes |= register_bit(operand->reg.value);
    }
}

/* As in `xor %eax,%eax`, whose result waits for nothing. */
static bool is_zeroing(const struct instruction *instruction, const struct decoded *decoded) {
    size_t count = decoded->whole.operand_count_visible;
    return STARTS_WITH_ANY(decoded->name, "xor", "pxor", "sub") && !instruction->loads && count >= 2 &&
           decoded->operands[count - 1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           __builtin_popcountll(instruction->reads) == 1;
}

static bool is_vector_register(const ZydisDecodedOperand *operand) {
    ZydisRegisterClass class =
        operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? ZydisRegisterGetClass(operand->reg.value) : 0;
    return class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM || class == ZYDIS_REGCLASS_ZMM;
}

/* x86 does its scalar floating point in the smallest vector registers. */
static bool is_scalar_by_name(const char *name) {
    if (STARTS_WITH_ANY(name, "pinsr", "pextr", "cvtsi", "cvtusi", "cvts", "cvtts") || text_equal(name, "movd") ||
        text_equal(name, "movq"))
        return true;
    return *name != 'p' && !text_starts(name, "broadcast") &&
           (text_ends(name, "ss") || text_ends(name, "sd") || text_ends(name, "sh"));
}

static void read_elements(struct instruction *instruction, const struct decoded *decoded) {
    const ZydisDecodedOperand *widest = NULL;
    for (const ZydisDecodedOperand *operand = decoded->operands;
         operand < decoded->operands + decoded->whole.operand_count_visible; operand++)
        if (is_vector_register(operand) && (!widest || operand->size > widest->size)) widest = operand;
    instruction->lanes = 1;
    instruction->element_bits = widest ? widest->element_size : decoded->whole.operand_width;
    instruction->is_float = widest ? widest->element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
                                         widest->element_type <= ZYDIS_ELEMENT_TYPE_FLOAT80
                                   : decoded->whole.meta.category == ZYDIS_CATEGORY_X87_ALU;
    if (!widest) return;
    /* Zydis gives bitwise operations and most moves no elements, or integer ones. */
    bool says_single = text_ends(decoded->name, "ps") || text_ends(decoded->name, "ss");
    bool says_double = text_ends(decoded->name, "pd") || text_ends(decoded->name, "sd");
    if ((says_single || says_double) && (*decoded->name != 'p' || text_starts(decoded->name, "perm"))) {
        instruction->is_float = true;
        instruction->element_bits = says_single ? 32 : 64;
    }
    if (!instruction->element_bits || instruction->element_bits > 64) instruction->element_bits = 32;
    if (is_scalar_by_name(decoded->name)) return;
    instruction->vector_bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, widest->reg.value);
    instruction->lanes = instruction->vector_bits / instruction->element_bits;
}

bool instruction_decode(struct instruction *instruction, const uint8_t *bytes, size_t available, uint64_t address) {
    struct decoded decoded;
    if (!decode(&decoded, bytes, available)) return false;
    *instruction =
        (struct instruction){address, decoded.whole.length, .mnemonic = ZydisMnemonicGetString(decoded.whole.mnemonic)};
    read_elements(instruction, &decoded);
    instruction->class = class_of(&decoded, instruction->is_float);
    if (instruction->class != CLASS_PADDING) read_operands(instruction, &decoded);
    if (is_zeroing(instruction, &decoded)) {
        instruction->class = CLASS_MOVE;
        instruction->reads = 0;
    }
    instruction->is_conditional = decoded.whole.meta.category == ZYDIS_CATEGORY_COND_BR;
    instruction->ends_block = instruction->class == CLASS_BRANCH || instruction->class == CLASS_CALL;
    return true;
}

/* Zydis prints an address that it has worked out in the place of the whole operand. */
static const char *replace_address(struct arena *arena, const char *text, uint64_t address, const char *target) {
    const char *number = arena_printf(arena, "0x%jx", (uintmax_t)address), *at = strstr(text, number);
    while (at && isxdigit((unsigned char)at[strlen(number)])) at = strstr(at + 1, number);
    return at ? arena_printf(arena, "%.*s%s%s", (int)(at - text), text, target, at + strlen(number))
              : arena_strdup(arena, text);
}

const char *instruction_text(struct arena *arena, const uint8_t *bytes, size_t available, const char *target) {
    /* Far from any number that an instruction holds. */
    static const uint64_t address = 1ULL << 44;
    struct decoded decoded;
    struct instruction instruction;
    ZydisFormatter formatter;
    char text[256];
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
    if (!decode(&decoded, bytes, available) || !instruction_decode(&instruction, bytes, available, address) ||
        !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded.whole, decoded.operands,
                                                      decoded.whole.operand_count_visible, text, sizeof text,
                                                      target ? address : ZYDIS_RUNTIME_ADDRESS_NONE, NULL)))
        return "(bad)";
    return target ? replace_address(arena, text, instruction.target, target) : arena_strdup(arena, text);
}

#else

const char *instructions_absent(void) {
    return "only x86-64 instructions are decoded";
}

bool instruction_decode(struct instruction *instruction, const uint8_t *bytes, size_t available, uint64_t address) {
    (void)instruction, (void)bytes, (void)available, (void)address;
    return false;
}

const char *instruction_text(struct arena *arena, const uint8_t *bytes, size_t available, const char *target) {
    (void)arena, (void)bytes, (void)available, (void)target;
    return "(bad)";
}

#endif
