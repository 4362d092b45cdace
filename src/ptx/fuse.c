/*
 * A product and a sum that name no rounding may become one fma, which rounds only once. ptxas does
 * that if it thereby saves the product. NVIDIA does not document which of two products in one sum
 * it takes; these rules come from its output.
 */
#include "cuwhy/ptx/fuse.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t definitions, definition; /* the latter is an instruction */
    uint32_t sums;                    /* that use it */
    bool is_needed;                   /* by something that it cannot be fused into */
    bool is_fused;
    uint32_t factors; /* the first of two registers that keep them until the sum */
} Value;

typedef struct {
    PtxModule *module;
    PtxFunction *function;
    Value *values;
    uint32_t *blocks;     /* the number of each instruction's basic block */
    PtxInstruction *code; /* that takes the place of the function's */
    size_t count;
} Fusing;

/* A register that holds the result of a product, or its negative. */
typedef struct {
    Value *value; /* NULL if it is none */
    const char *type;
    bool is_negative;
} Product;

static PtxOperand operand_of(const Fusing *fusing, const PtxInstruction *instruction,
                             uint32_t number)
{
    return fusing->function->operands[instruction->first_operand + number];
}

/* The ".f32" of "mul.f32", or NULL for any instruction but a plain one with this opcode. */
static const char *type_of(const PtxInstruction *instruction, const char *opcode)
{
    static const char *const types[] = {".f32",   ".ftz.f32", ".f64",   ".f16",
                                        ".f16x2", ".bf16",    ".bf16x2"};
    const bool fits = util_starts(instruction->name, opcode) && !instruction->guarded &&
                      instruction->operand_count == (strcmp(opcode, "neg") == 0 ? 2 : 3);
    for (size_t i = 0; fits && i < COUNT_OF(types); i++)
        if (strcmp(instruction->name + strlen(opcode), types[i]) == 0)
            return types[i];
    return NULL;
}

static const char *type_of_sum(const PtxInstruction *instruction)
{
    return type_of(instruction, *instruction->name == 'a' ? "add" : "sub");
}

/* Whether it only hands a value on, perhaps with the other sign. */
static bool passes_on(const Fusing *fusing, const PtxInstruction *instruction)
{
    if (!type_of(instruction, "neg") &&
        !(util_starts(instruction->name, "mov.") && instruction->operand_count == 2))
        return false;
    const PtxOperand result = operand_of(fusing, instruction, 0);
    return result.kind == PTX_REGISTER && fusing->values[result.index].definitions == 1;
}

static Product product_in(const Fusing *fusing, PtxOperand operand)
{
    enum { MOST_STEPS = 8 };
    bool is_negative = false;
    for (int step = 0; step < MOST_STEPS && operand.kind == PTX_REGISTER &&
                       fusing->values[operand.index].definitions == 1;
         step++) {
        Value *value = &fusing->values[operand.index];
        const PtxInstruction *source = &fusing->function->instructions[value->definition];
        if (type_of(source, "mul"))
            return (Product){value, type_of(source, "mul"), is_negative};
        if (!passes_on(fusing, source))
            break;
        is_negative ^= *source->name == 'n';
        operand = operand_of(fusing, source, 1);
    }
    return (Product){.value = NULL};
}

static bool is_result(const PtxInstruction *instruction, PtxOperand operand, uint32_t number)
{
    return operand.position == 0 && operand.bracket != '[' && number >= instruction->guarded;
}

/* ptxas turns an exact division or root into code with a branch. */
static void number_blocks(const Fusing *fusing)
{
    static const char *const ends[] = {"bra", "brx", "call", "div.rn.", "sqrt.rn.", "rcp.rn."};
    const PtxFunction *function = fusing->function;
    for (size_t i = 0; i < function->operand_count; i++)
        if (function->operands[i].kind == PTX_LABEL)
            fusing->blocks[function->operands[i].index] = 1;
    for (size_t at = 0; at < function->instruction_count; at++) {
        for (size_t i = 0; i < COUNT_OF(ends); i++)
            fusing->blocks[at + 1] += util_starts(function->instructions[at].name, ends[i]);
        fusing->blocks[at + 1] += fusing->blocks[at];
    }
}

/* Only a product of arguments and constants is moved into another block. */
static bool is_within_reach(const Fusing *fusing, const Value *product, uint32_t sum)
{
    const PtxInstruction *code = fusing->function->instructions;
    bool is_constant = fusing->function->is_kernel;
    for (uint32_t i = 1; i <= 2; i++) {
        const PtxOperand factor = operand_of(fusing, &code[product->definition], i);
        is_constant &=
            factor.kind != PTX_REGISTER ||
            (fusing->values[factor.index].definitions == 1 &&
             util_starts(code[fusing->values[factor.index].definition].name, "ld.param."));
    }
    return is_constant || fusing->blocks[product->definition] == fusing->blocks[sum];
}

static void find_definitions(const Fusing *fusing)
{
    for (uint32_t at = 0; at < fusing->function->instruction_count; at++) {
        const PtxInstruction *instruction = &fusing->function->instructions[at];
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            const PtxOperand operand = operand_of(fusing, instruction, i);
            if (operand.kind == PTX_REGISTER && is_result(instruction, operand, i)) {
                fusing->values[operand.index].definitions++;
                fusing->values[operand.index].definition = at;
            }
        }
    }
}

static void find_uses_of_products(const Fusing *fusing)
{
    for (uint32_t at = 0; at < fusing->function->instruction_count; at++) {
        const PtxInstruction *instruction = &fusing->function->instructions[at];
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            const PtxOperand operand = operand_of(fusing, instruction, i);
            if (operand.kind != PTX_REGISTER || is_result(instruction, operand, i))
                continue;
            const Product product = product_in(fusing, operand);
            if (product.value && !passes_on(fusing, instruction)) {
                product.value->is_needed |= type_of_sum(instruction) != product.type ||
                                            !is_within_reach(fusing, product.value, at);
                product.value->sums++;
            }
        }
    }
}

/* The operand of a sum that is fused into it, or 0. */
static uint32_t fused_operand(const Fusing *fusing, const PtxInstruction *instruction)
{
    for (uint32_t i = 1; i <= 2 && type_of_sum(instruction); i++) {
        const Product product = product_in(fusing, operand_of(fusing, instruction, i));
        if (product.value && product.value->is_fused)
            return i;
    }
    return 0;
}

static PtxOperand register_at(uint32_t index)
{
    return (PtxOperand){PTX_REGISTER, .index = index};
}

static uint32_t add_register(const Fusing *fusing)
{
    APPEND(fusing->function->registers, fusing->function->register_count, PTX_B64);
    return (uint32_t)fusing->function->register_count - 1;
}

/* Decides for one of a sum's products, and so against the other. */
static void choose(const Fusing *fusing, const PtxInstruction *sum, uint32_t most_sums)
{
    Value *products[2];
    for (uint32_t i = 0; i < 2; i++)
        products[i] = product_in(fusing, operand_of(fusing, sum, 1 + i)).value;
    if (products[0] && products[0] == products[1])
        products[0]->is_needed = true;
    for (uint32_t i = 0; i < 2; i++) {
        Value *own = products[i];
        Value *other = products[1 - i];
        if (!own || own->is_needed || own->sums > most_sums || (other && other->is_fused))
            continue;
        if (other)
            other->is_needed = true;
        if (!own->is_fused) {
            own->factors = add_register(fusing);
            add_register(fusing);
        }
        own->is_fused = true;
    }
}

static void emit(Fusing *fusing, const PtxInstruction *old, const char *opcode, const char *type,
                 const PtxOperand *operands, uint16_t count)
{
    PtxFunction *function = fusing->function;
    char name[32];
    util_format(name, sizeof name, "%s%s", opcode, type);
    APPEND(fusing->code, fusing->count,
           ((PtxInstruction){ptx_name(fusing->module, name, SIZE_MAX),
                             (uint32_t)function->operand_count, count, old->location, false}));
    for (uint16_t i = 0; i < count; i++) {
        APPEND(function->operands, function->operand_count, operands[i]);
        function->operands[function->operand_count - 1].position = i;
    }
}

static PtxOperand negated(Fusing *fusing, const PtxInstruction *sum, PtxOperand operand,
                          bool negates)
{
    if (!negates)
        return operand;
    const PtxOperand result = register_at(add_register(fusing));
    emit(fusing, sum, "neg", type_of_sum(sum), (PtxOperand[]){result, operand}, 2);
    return result;
}

static void emit_fused(Fusing *fusing, const PtxInstruction *sum, uint32_t fused)
{
    const Product product = product_in(fusing, operand_of(fusing, sum, fused));
    const bool subtracts = *sum->name == 's';
    PtxOperand operands[4] = {operand_of(fusing, sum, 0)};
    operands[1] = negated(fusing, sum, register_at(product.value->factors),
                          product.is_negative != (subtracts && fused == 2));
    operands[2] = register_at(product.value->factors + 1);
    operands[3] = negated(fusing, sum, operand_of(fusing, sum, 3 - fused), subtracts && fused == 1);
    emit(fusing, sum, "fma.rn", product.type, operands, 4);
}

static void rewrite(Fusing *fusing, const PtxInstruction *instruction)
{
    const uint32_t fused = fused_operand(fusing, instruction);
    const Product product = type_of(instruction, "mul")
                                ? product_in(fusing, operand_of(fusing, instruction, 0))
                                : (Product){.value = NULL};
    for (uint32_t i = 0; product.value && product.value->is_fused && i < 2; i++)
        emit(fusing, instruction, "mov", strcmp(product.type, ".f64") == 0 ? ".f64" : ".f32",
             (PtxOperand[]){register_at(product.value->factors + i),
                            operand_of(fusing, instruction, 1 + i)},
             2);
    if (fused)
        emit_fused(fusing, instruction, fused);
    else
        APPEND(fusing->code, fusing->count, *instruction);
}

void ptx_fuse(PtxModule *module, PtxFunction *function)
{
    Fusing fusing = {module, function, util_zeroed(function->register_count + 1, sizeof(Value)),
                     util_zeroed(function->instruction_count + 1, sizeof(uint32_t)), .code = NULL};
    uint32_t *moved = util_zeroed(function->instruction_count + 1, sizeof *moved);
    number_blocks(&fusing);
    find_definitions(&fusing);
    find_uses_of_products(&fusing);
    /* Products that one sum uses go first. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t at = 0; at < function->instruction_count; at++)
            if (type_of_sum(&function->instructions[at]))
                choose(&fusing, &function->instructions[at], pass ? UINT32_MAX : 1);
    for (size_t at = 0; at < function->instruction_count; at++) {
        rewrite(&fusing, &function->instructions[at]);
        moved[at + 1] = (uint32_t)fusing.count;
    }
    for (size_t i = 0; i < function->operand_count; i++)
        if (function->operands[i].kind == PTX_LABEL)
            function->operands[i].index = moved[function->operands[i].index];
    free(function->instructions);
    function->instructions = fusing.code;
    function->instruction_count = fusing.count;
    free(moved);
    free(fusing.blocks);
    free(fusing.values);
}
