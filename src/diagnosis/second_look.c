/*
 * The optimiser takes unset variables and overruns of local arrays for impossible, and folds them
 * away. So some launches of each kernel are made again as compiled with -G, for a short while.
 * Likewise a block that has stored an inf or a NaN is run again, to see where that arose.
 */
#include "cuwhy/diagnosis/second_look.h"

#include "cuwhy/diagnosis/trial.h"
#include "cuwhy/sim/checks/checks.h"
#include "cuwhy/sim/exec/faults.h"

enum { SAMPLE = 200000, BUDGET = 4000000, FIRST_LOOKS = 16, MOST_NAN_LOOKS = 8 };

static bool is_local(const Fault *fault)
{
    return fault_is_hazard(fault) &&
           (fault->buffer.kind == BUFFER_LOCAL || fault->cause == CAUSE_UNSET_VARIABLE ||
            fault->cause == CAUSE_WARNING);
}

static uint64_t hazards_among(const Fault *faults, int count)
{
    uint64_t kinds = 0;
    for (int i = 0; i < count; i++)
        kinds |= (uint64_t)fault_is_hazard(&faults[i]) << faults[i].kind;
    return kinds;
}

static bool is_stray(const Fault *fault)
{
    return fault->kind <= FAULT_BEFORE_START || fault->kind == FAULT_DYNAMIC_SHARED ||
           fault->kind == FAULT_READ_ONLY;
}

/* A warning says more than either run, and a variable with its name more than all local memory. */
static bool is_news(const Run *run, const Fault *fault)
{
    for (const Fault *old = run->faults; old < run->faults + run->fault_count; old++)
        if ((old->cause == CAUSE_WARNING || fault->cause == CAUSE_WARNING) &&
            (fault_same_place(old->first.place, fault->first.place) ||
             (old->kind == FAULT_UNWRITTEN_USE && fault->cause == CAUSE_UNSET_VARIABLE)))
            return false;
    if (is_local(fault))
        return fault->kind != FAULT_MISALIGNED;
    /* To undo a launch does not bring back what it has freed. */
    return is_stray(fault) && !run->heap_before &&
           !(hazards_among(run->faults, run->fault_count) & ~(UINT64_C(1) << FAULT_TRAP));
}

/* The optimiser may make anything of faulty code, even a trap. So what the run with -G lacks is a
 * consequence. */
static bool is_consequence(const Fault *fault, const Trial *look)
{
    const bool may_follow = fault->kind <= FAULT_HOST_POINTER || fault->kind == FAULT_TRAP ||
                            (fault->kind == FAULT_UNWRITTEN_USE && fault->buffer.kind);
    return !fault_is_hazard(fault) || fault->buffer.kind == BUFFER_LOCAL ||
           (may_follow && look->finished &&
            !(hazards_among(look->faults, look->fault_count) >> fault->kind & 1));
}

static void take_news(Run *run, const Trial *look)
{
    Fault faults[2 * RUN_FAULT_LIMIT];
    const bool is_silent = !hazards_among(run->faults, run->fault_count);
    bool explains = false;
    int count = 0;
    for (const Fault *fault = look->faults; fault < look->faults + look->fault_count; fault++) {
        if (!is_news(run, fault))
            continue;
        faults[count] = *fault;
        faults[count++].is_from_debug = is_silent && is_stray(fault);
        explains |= !fault_may_be_accepted(run, fault);
    }
    for (int i = 0; i < run->fault_count; i++)
        if (!explains || !is_consequence(&run->faults[i], look))
            faults[count++] = run->faults[i];
    run->fault_count = count < RUN_FAULT_LIMIT ? count : RUN_FAULT_LIMIT;
    memcpy(run->faults, faults, (size_t)run->fault_count * sizeof *faults);
}

/* A kernel's first launches get a look, and its first that differ, and then ever fewer of the rest.
 */
static void look_at_debug_build(Run *run, void (*examine)(Run *run))
{
    RunRequest request = run->request;
    const uint32_t number = ++request.hints->debug_looks;
    const bool is_due = number <= FIRST_LOOKS || (number & (number - 1)) == 0 ||
                        (request.measures_traffic && request.hints->new_looks++ < FIRST_LOOKS);
    request.kernel = is_due ? program_debug_kernel(request.kernel) : NULL;
    request.sample = SAMPLE;
    request.stack_limit = 0;
    request.budget = BUDGET;
    if (!request.kernel)
        return;
    const Trial look = trial_with_checks(run, &request, &memory_checks, examine);
    take_news(run, &look);
}

static void look_for_nan(Run *run)
{
    const ThreadFacts first = fault_thread(run, run->tally.not_finite_in - 1, 0);
    RunRequest request = run->request;
    request.only_block = first.block;
    request.budget = BUDGET;
    if (request.hints->nan_looks++ >= MOST_NAN_LOOKS || run->fault_count == RUN_FAULT_LIMIT)
        return;
    const Trial look = trial_with_checks(run, &request, &finite_check, NULL);
    if (!look.fault_count || look.faults[0].kind != FAULT_NOT_A_NUMBER)
        return;
    request.hints->nan_looks = MOST_NAN_LOOKS;
    memmove(run->faults + 1, run->faults, (size_t)run->fault_count++ * sizeof(Fault));
    run->faults[0] = look.faults[0];
}

void second_look(Run *run, void (*examine)(Run *run))
{
    /* A kernel of which the optimiser has left only a trap has no lines. */
    if ((!run->request.kernel->definition.line && run->request.kernel->code->in_library) ||
        run->halt.kind)
        return;
    look_at_debug_build(run, examine);
    /* Made-up contents give an inf or a NaN in many a sound kernel. */
    if (run->tally.not_finite_in && !hazards_among(run->faults, run->fault_count) &&
        !run->request.is_alone)
        look_for_nan(run);
}
