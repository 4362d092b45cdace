/* What a lesson can ask for beyond a right result. */
#ifndef CUWHY_LEARN_GOAL_H
#define CUWHY_LEARN_GOAL_H

#include "cuwhy/model/verdict.h"

/* What a kernel spends. */
typedef enum {
    COST_NONE,
    COST_REQUESTS,
    COST_BUSY_WARPS,
    COST_SECTORS,
    COST_SHARED_READS,
    COST_COUNT
} CostId;

/* Something that a goal can bound: a fact of a launch, or a cost of a student's kernel in percent
 * of that of the lesson's own. */
typedef struct {
    const char *name;
    const char *before, *after; /* the words around "at least 32" */
    Int128 (*of)(const Verdict *verdict);
    CostId cost;
} Measure;

extern const Measure measure_table[];
extern const size_t measure_count;

typedef struct {
    const Measure *measure;
    bool at_least; /* otherwise at most */
    Int128 bound;
    const char *words; /* the author's own, interned; or NULL */
    double points;
} Goal;

bool goal_is_met(const Goal *goal, Int128 value);
/* "at least 32 threads per block", interned. */
const char *goal_text(const Goal *goal);
/* Why an answer with this value misses it, interned. */
const char *goal_miss(const Goal *goal, Int128 value);

#endif
