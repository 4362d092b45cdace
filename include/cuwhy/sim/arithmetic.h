/*
 * The PTX instructions that only compute: each result depends on nothing but the same lane of the
 * inputs. They know nothing of warps or memory.
 */
#ifndef CUWHY_SIM_ARITHMETIC_H
#define CUWHY_SIM_ARITHMETIC_H

#include "cuwhy/ptx/types.h"

#include <stdbool.h>
#include <stdint.h>

enum { LANE_COUNT = 32, OPERATION_INPUT_LIMIT = 5, OPERATION_RESULT_LIMIT = 2 };

/*
 * One register of a warp. A reader looks only at the bits of its own type, so the higher ones may
 * hold anything. A predicate is exactly 0 or 1.
 */
typedef struct {
    uint64_t lane[LANE_COUNT];
} Lanes;

typedef struct Operation Operation;

/*
 * Computes all 32 lanes, also those that are not active and so hold any bits: it must never trap.
 * The host's floating-point settings must be the default ones.
 * No result shares its memory with an input. Each result has a place, even one that is not wanted.
 */
typedef void Compute(const Operation *operation, Lanes *const results[],
                     const Lanes *const inputs[]);

/* An instruction's name, decoded. */
struct Operation {
    Compute *compute;
    int input_count, result_count; /* setp has two results; the second is often left out */
    /* These say how an immediate operand is to be read. */
    PtxType input_types[OPERATION_INPUT_LIMIT];
    /* The carry flag is 0 or 1. It is the last input or the last result, and is counted there. */
    bool reads_carry, writes_carry;

    /* The rest is for `compute` alone. */
    PtxType type, source_type, third_type; /* in the order of the name */
    PtxType result_type;
    unsigned parts; /* of a register in a video instruction: four for vadd4 */
    uint64_t modifiers;
    const struct ArithmeticForm *form;
};

/*
 * Takes a whole name such as "fma.rn.ftz.f32". Returns false if this is no arithmetic instruction,
 * or has any modifier or type that is not supported.
 */
bool arithmetic_decode(Operation *operation, const char *name);

#endif
