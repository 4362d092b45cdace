/* Bounds an expression whose value is unknown. */
#ifndef CUWHY_READ_CODE_RANGE_H
#define CUWHY_READ_CODE_RANGE_H

#include "cuwhy/read/code/evaluator.h"

/* A bound this large means that there is none. */
#define RANGE_END ((Int128)1 << 100)

typedef struct {
    Int128 least, most;
    bool has_cap; /* a min or a guard limits it, though perhaps to another unknown */
} Range;

enum { ANY_SIZE = -1 };

/*
 * The values that `term` can have where `path` holds. Each unknown that is a size of the data has
 * the value `size`, as far as the path and the declared ranges let it. Any other is at least 1.
 */
Range range_of(Evaluator *evaluator, TermId term, TermId path, Int128 size);

/* Whether an unknown comes with the input, and is not chosen like the size of a block. */
bool range_is_size(const Variable *variable);

#endif
