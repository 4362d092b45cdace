/* Tries a changed launch before it is suggested. */
#ifndef CUWHY_DIAGNOSIS_TRIAL_H
#define CUWHY_DIAGNOSIS_TRIAL_H

#include "cuwhy/sim/exec/run.h"
#include "cuwhy/sim/memory/byte_runs.h"

typedef struct {
    bool finished;
    Fault faults[RUN_FAULT_LIMIT]; /* without the advice on traffic and gaps */
    int fault_count;
    uint64_t smem_needed; /* if that was too little */
    ByteCounts watched;
} Trial;

/* Changes the made-up inputs that are no buffers. */
typedef void VaryInputs(const Run *run, ContentsKind contents);

/* These run in a copy of this process, so they change nothing. `watched` may be NULL. */
Trial trial_run(Run *run, const Suggestion *suggestion, const Region *watched);
Trial trial_with_contents(Run *run, ContentsKind contents, VaryInputs *vary);
/* `examine` sees a run that has faults, and may be NULL. */
Trial trial_with_checks(Run *run, const RunRequest *request, ObserverTable *checks,
                        void (*examine)(Run *run));

#endif
