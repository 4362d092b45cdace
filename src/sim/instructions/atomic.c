/* Atomic operations. The lanes of a warp take their turns in order. */
#include "cuwhy/sim/instructions.h"

#include <math.h>

static float flushed(float value, bool flushes)
{
    return flushes && fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
}

/* The unit that adds in global memory treats subnormal numbers as 0. */
static uint64_t add_floats(uint64_t old, uint64_t operand, bool flushes)
{
    enum { CANONICAL_NAN = 0x7fffffff };
    union {
        uint32_t bits;
        float real;
    } a = {(uint32_t)old}, b = {(uint32_t)operand};
    a.real = flushed(flushed(a.real, flushes) + flushed(b.real, flushes), flushes);
    return isnan(a.real) ? CANONICAL_NAN : a.bits;
}

static bool is_nan(uint64_t bits)
{
    return bits << 1 > UINT64_C(0x7ff) << 53;
}

static uint64_t add_by_operation(const Operation *operation, uint64_t old, uint64_t operand)
{
    _Alignas(Register) Lanes values[3] = {{{old}}, {{operand}}};
    operation->compute(operation, (Lanes *const[]){&values[2]},
                       (const Lanes *const[]){&values[0], &values[1]});
    return values[2].lane[0];
}

static uint64_t updated(const Instruction *instruction, bool is_global, uint64_t old,
                        uint64_t operand, uint64_t replacement)
{
    const unsigned bits = 8 * instruction->access.bytes;
    operand &= UINT64_MAX >> (64 - bits);
    const uint64_t sign = (uint64_t)(ptx_type_table[instruction->type].kind == PTX_SIGNED)
                          << (bits - 1);
    switch (instruction->access.atomic) {
    case ATOMIC_ADD:
        if (instruction->type == PTX_F32)
            return add_floats(old, operand, is_global);
        /* That unit passes a double's NaN on as it is. */
        if (instruction->type == PTX_F64 && is_global && (is_nan(operand) || is_nan(old)))
            return is_nan(operand) ? operand : old;
        return instruction->operation.compute
                   ? add_by_operation(&instruction->operation, old, operand)
                   : old + operand;
    case ATOMIC_INC:
        return old >= operand ? 0 : old + 1;
    case ATOMIC_DEC:
        return old == 0 || old > operand ? operand : old - 1;
    case ATOMIC_MIN:
        return (operand ^ sign) < (old ^ sign) ? operand : old;
    case ATOMIC_MAX:
        return (operand ^ sign) > (old ^ sign) ? operand : old;
    case ATOMIC_AND:
        return old & operand;
    case ATOMIC_OR:
        return old | operand;
    case ATOMIC_XOR:
        return old ^ operand;
    case ATOMIC_EXCH:
        return operand;
    default:
        return old == operand ? replacement : old;
    }
}

void atomic_reduce(const Reduction *reduction)
{
    const size_t bytes = reduction->instruction->access.bytes;
    uint64_t value = 0;
    memcpy(&value, reduction->place, bytes);
    value = updated(reduction->instruction, true, value, reduction->operand, 0);
    memcpy(reduction->place, &value, bytes);
}

static void defer(const SimEvent *event)
{
    Effects *effects = &event->worker->effects;
    FOR_EACH_LANE (event->lanes)
        APPEND(effects->reductions, effects->reduction_count,
               ((Reduction){event->instruction, event->region->data + event->offsets[lane],
                            event->values[0]->value.lane[lane]}));
    event->worker->changes++;
}

static void update(const SimEvent *event)
{
    const Instruction *instruction = event->instruction;
    const size_t bytes = instruction->access.bytes;
    Register *result = warp_register(event->warp, instruction->results[0]);
    const Register *last = event->values[instruction->input_count - 2];
    if (event->is_deferred) {
        defer(event);
        return;
    }
    FOR_EACH_LANE (event->lanes) {
        uint8_t *cell = event->region->data + event->offsets[lane];
        uint64_t old = 0;
        memcpy(&old, cell, bytes);
        const uint64_t value = updated(instruction, region_is_global(event->region), old,
                                       event->values[0]->value.lane[lane], last->value.lane[lane]);
        event->worker->changes += (value ^ old) << (64 - 8 * bytes) != 0;
        memcpy(cell, &value, bytes);
        result->value.lane[lane] = old;
    }
    result->undefined &= ~event->lanes;
    if (!instruction->access.is_unused)
        access_note_poll(event);
}

static void execute_atomic(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    access_perform(warp, instruction, lanes, update);
}

static void decode_operation(Decoder *decoder, unsigned address)
{
    Instruction *instruction = decoder->instruction;
    const int kind = decoder_choose(decoder, "add inc dec min max and or xor exch cas");
    decoder_ignore(decoder, "noftz");
    access_decode(decoder, ACCESS_ATOMIC, address);
    const PtxTypeInfo *type = &ptx_type_table[instruction->type];
    instruction->access.atomic = (AtomicKind)kind;
    decoder_require(decoder, kind >= 0 && instruction->access.elements == 1);
    decoder_input(decoder, address + 1, instruction->type);
    if (kind == ATOMIC_CAS)
        decoder_input(decoder, address + 2, instruction->type);
    if (type->kind == PTX_FLOAT) {
        char name[16];
        util_format(name, sizeof name, "add.rn.%s", type->name);
        decoder_require(decoder,
                        kind == ATOMIC_ADD && arithmetic_decode(&instruction->operation, name));
    }
    instruction->execute = execute_atomic;
}

void decode_atom(Decoder *decoder)
{
    decoder_require(decoder, decoder_results(decoder, 0) == 1);
    decode_operation(decoder, 1);
}

void decode_red(Decoder *decoder)
{
    decoder->instruction->results[decoder->instruction->result_count++] = decoder_sink(0);
    decode_operation(decoder, 0);
}
