/* Computes kept expressions on a GPU, with the values that `let` gave. */
#ifndef CUWHY_READ_CODE_EVALUATOR_H
#define CUWHY_READ_CODE_EVALUATOR_H

#include "cuwhy/gpu/gpu.h"
#include "cuwhy/read/code/term.h"

/* Set the first three members, and zero the rest. */
typedef struct {
    const Terms *terms;
    const Gpu *gpu;      /* or NULL */
    const Names *names;  /* or NULL */
    const char *assumed; /* a name that is taken to have `assumed_value`, as if by `let`; or NULL */
    Int128 assumed_value;
    const struct NameRanges *ranges; /* for bounding unknowns, or NULL */
    bool trusts_assertions;          /* otherwise an assertion always passes */
    uint32_t *slots;                 /* for each term, its place in `results` if it has one */
    size_t slot_count;
    struct Evaluated {
        TermId term;
        Number value;
    } * results;
    size_t result_count, result_room;
} Evaluator;

Number evaluator_value(Evaluator *evaluator, TermId term);
bool evaluator_knows(Evaluator *evaluator, TermId term);
bool evaluator_is_false(Evaluator *evaluator, TermId term);
/* Whether this variable has its value from `let`. */
bool evaluator_uses_let(Evaluator *evaluator, TermId term);
/* Due after any change to the names or the GPU. NULL assumes nothing. */
void evaluator_assume(Evaluator *evaluator, const char *name, Int128 value);
/* It also drops what was assumed, and all results so far. */
void evaluator_trust_assertions(Evaluator *evaluator, bool trusts);
void evaluator_free(Evaluator *evaluator);

#endif
