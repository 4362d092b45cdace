/* Runs an arithmetic instruction on a warp's registers, and follows undefined values through it. */
#include "cuwhy/sim/instructions.h"

static LaneMask undefined_lanes(const Warp *warp, const Instruction *instruction,
                                const Lanes *const values[])
{
    LaneMask any = 0;
    LaneMask all = ALL_LANES;
    LaneMask each[INPUT_LIMIT] = {0};
    for (unsigned i = 0; i < instruction->input_count; i++) {
        const Register *input = warp_register(warp, instruction->inputs[i]);
        each[i] = input->undefined;
        any |= each[i];
        all &= input->is_constant ? ALL_LANES : each[i];
    }
    LaneMask undefined = 0;
    const uint64_t decisive = instruction->undefined_rule == UNDEFINED_UNLESS_TRUE;
    switch (instruction->undefined_rule) {
    case UNDEFINED_IF_ALL:
        return any & all;
    case UNDEFINED_IF_CHOSEN:
        FOR_EACH_LANE (any)
            undefined |= (each[2] | each[values[2]->lane[lane] ? 0 : 1]) & LANE_BIT(lane);
        return undefined;
    case UNDEFINED_UNLESS_FALSE:
    case UNDEFINED_UNLESS_TRUE:
        FOR_EACH_LANE (any)
            if (values[each[0] & LANE_BIT(lane) ? 1 : 0]->lane[lane] != decisive)
                undefined |= LANE_BIT(lane);
        return undefined | (each[0] & each[1]);
    default:
        return any;
    }
}

/* The general way: for some of the lanes, with negated or undefined inputs, or into an input. */
static void compute_with_care(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    _Alignas(Register) Lanes negated;
    _Alignas(Register) Lanes results[OPERATION_RESULT_LIMIT];
    const Lanes *values[INPUT_LIMIT] = {&negated, &negated, &negated};
    const Register *source = NULL;
    for (unsigned i = 0; i < instruction->input_count; i++) {
        const Register *input = warp_register(warp, instruction->inputs[i]);
        values[i] = &input->value;
        source = !source && input->undefined & lanes ? input : source;
        if (instruction->negated_inputs >> i & 1) {
            for (unsigned lane = 0; lane < LANE_COUNT; lane++)
                negated.lane[lane] = !input->value.lane[lane];
            values[i] = &negated;
        }
    }
    instruction->operation.compute(&instruction->operation, (Lanes *const[]){results, results + 1},
                                   values);
    const LaneMask undefined = source ? undefined_lanes(warp, instruction, values) & lanes : 0;
    const bool only_moves = instruction->undefined_rule == UNDEFINED_IF_ALL ||
                            instruction->undefined_rule == UNDEFINED_IF_CHOSEN;
    Site *origin = source ? source->origin : NULL;
    if (undefined && !origin) {
        SimEvent event = warp_event(warp, instruction, undefined);
        origin = event.site = warp_site(warp, instruction);
        run_notify(ON_UNSET_VALUE, &event);
    }
    for (unsigned i = 0; i < instruction->result_count; i++) {
        Register *result = warp_register(warp, instruction->results[i]);
        register_write(result, &results[i], lanes == warp->live ? ALL_LANES : lanes);
        register_mark(result, lanes, undefined, source);
        result->origin = undefined ? origin : result->origin;
        result->is_computed |= undefined && !only_moves;
    }
}

static void execute_arithmetic(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    const Lanes *values[INPUT_LIMIT];
    LaneMask undefined = 0;
    for (unsigned i = 0; i < instruction->input_count; i++) {
        const Register *input = warp_register(warp, instruction->inputs[i]);
        values[i] = &input->value;
        undefined |= input->undefined;
    }
    if (undefined & lanes || !instruction->results_are_apart ||
        !(instruction->writes_any_lane || lanes == warp->live)) {
        compute_with_care(warp, instruction, lanes);
        return;
    }
    Register *first = warp_register(warp, instruction->results[0]);
    Register *second = warp_register(warp, instruction->results[instruction->result_count - 1]);
    first->undefined = second->undefined = 0;
    instruction->operation.compute(&instruction->operation,
                                   (Lanes *const[]){&first->value, &second->value}, values);
}

static UndefinedRule undefined_rule(const char *name)
{
    static const struct {
        const char *start;
        UndefinedRule rule;
    } rules[] = {
        {"and.pred", UNDEFINED_UNLESS_FALSE},
        {"or.pred", UNDEFINED_UNLESS_TRUE},
        {"selp.", UNDEFINED_IF_CHOSEN},
        {"and.", UNDEFINED_IF_ALL},
        {"or.", UNDEFINED_IF_ALL},
        {"prmt.", UNDEFINED_IF_ALL},
        {"bfi.", UNDEFINED_IF_ALL},
        {"bfe.", UNDEFINED_IF_ALL},
        {"shf.", UNDEFINED_IF_ALL},
        {"shl.", UNDEFINED_IF_ALL},
        {"shr.u", UNDEFINED_IF_ALL},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (util_starts(name, rules[i].start))
            return rules[i].rule;
    return util_starts(name, "cvt.u") && !strstr(name, ".f") ? UNDEFINED_IF_ALL : UNDEFINED_IF_ANY;
}

/* A shift by whole bytes may be packing a struct. Any other multiplies or divides. */
static bool is_scaling(const Function *function, const Instruction *instruction)
{
    const Operand amount = instruction->inputs[1];
    return (util_starts(instruction->name, "shl.") || util_starts(instruction->name, "shr.")) &&
           (amount.bank != BANK_CONSTANT || function->constants[amount.index].value.lane[0] % 8);
}

void decode_arithmetic(Decoder *decoder)
{
    Instruction *instruction = decoder->instruction;
    const Operation *operation = &instruction->operation;
    if (!arithmetic_decode(&instruction->operation, instruction->name)) {
        decoder->failed = true;
        return;
    }
    decoder->modifiers[0] = '\0';
    const unsigned own_results = (unsigned)operation->result_count - operation->writes_carry;
    decoder_require(decoder, decoder_results(decoder, 0) <= own_results);
    if (instruction->result_count < own_results)
        instruction->results[instruction->result_count++] = decoder_sink(1);
    for (int i = 0; i < operation->input_count - operation->reads_carry; i++)
        decoder_input(decoder, (unsigned)i + 1, operation->input_types[i]);
    if (decoder->failed)
        return;
    if (operation->writes_carry)
        instruction->results[instruction->result_count++] = (Operand){.index = REGISTER_CARRY};
    if (operation->reads_carry)
        instruction->inputs[instruction->input_count++] = (Operand){.index = REGISTER_CARRY};
    decoder_require(decoder, __builtin_popcount(instruction->negated_inputs) <= 1);
    instruction->undefined_rule = is_scaling(decoder->function, instruction)
                                      ? UNDEFINED_IF_ANY
                                      : undefined_rule(instruction->name);
    if (decoder->function->program->optimised)
        decoder_add_site(decoder);
    instruction->execute = execute_arithmetic;
}
