/* The program for Relax's virtual machine that export_library embeds in a library. */
#pragma once

#include "harness/worker/dtype.h"

struct relax_function {
    const char *name;
    bool is_bytecode;  /* else it is a kernel, one of the VM's own, or compiled to machine code */
    size_t start, end; /* among the instructions */
    struct strings parameters;
};

struct relax_constant {
    enum { CONSTANT_OTHER, CONSTANT_TEXT, CONSTANT_TYPE, CONSTANT_SHAPE, CONSTANT_TENSOR } kind;
    const char *text;     /* of a text; else the name of the elements' type */
    struct strings shape; /* in decimal */
};

struct relax_operand {
    enum { OPERAND_REGISTER, OPERAND_NUMBER, OPERAND_CONSTANT, OPERAND_FUNCTION } kind;
    int64_t value; /* a constant or a function is one of the program's */
};

struct relax_instruction {
    enum { RELAX_CALL, RELAX_RETURN, RELAX_JUMP } kind;
    int64_t result; /* the register that gets it, or that is returned */
    const struct relax_function *callee;
    struct relax_operand *operands;
    size_t count;
};

struct relax_program {
    struct relax_function *functions;
    size_t function_count;
    struct relax_constant *constants;
    size_t constant_count;
    struct relax_instruction *instructions;
    size_t instruction_count;
};

/* Reads the bytes at __tvm_ffi__library_bin, which may be any. Fails with ERR_FAILED. */
bool relax_program_parse(struct arena *arena, struct relax_program *program, const uint8_t *bytes, size_t length,
                         struct error *err);
