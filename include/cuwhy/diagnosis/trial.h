/* Tries a changed launch before it is suggested. */
#ifndef CUWHY_DIAGNOSIS_TRIAL_H
#define CUWHY_DIAGNOSIS_TRIAL_H

#include "cuwhy/sim/exec/run.h"

typedef struct {
    bool finished;
    uint32_t fault_kinds; /* a bit for each hazard that it had */
    uint32_t repeated;    /* a bit for each fault of the first run that it had too */
    uint64_t smem_needed; /* if that was too little */
    uint64_t written;     /* bytes of the watched region */
} Trial;

/* It runs in a copy of this process, so it changes nothing. `watched` may be NULL. */
Trial trial_run(Run *run, const Suggestion *suggestion, ContentsKind contents,
                const Region *watched);

#endif
