/* Explains the faults of a launch, and tries the changes of the launch that it would suggest. */
#include "cuwhy/diagnosis/examine.h"

#include "cuwhy/diagnosis/consequences.h"
#include "cuwhy/diagnosis/inference.h"
#include "cuwhy/diagnosis/trial.h"
#include "cuwhy/sim/exec/faults.h"

static void suggest_shared_memory(Run *run, Fault *fault)
{
    enum { ATTEMPTS = 3, MOST_BYTES = 256 << 10 };
    Suggestion *suggestion = &fault->suggestion;
    uint64_t needed = (uint64_t)fault->farthest + fault->bytes;
    memcpy(suggestion->grid, run->request.grid, sizeof suggestion->grid);
    for (int i = 0; i < ATTEMPTS && needed > suggestion->smem && needed <= MOST_BYTES; i++) {
        suggestion->smem = (uint32_t)needed;
        const Trial trial = trial_run(run, suggestion, CONTENTS_USUAL, NULL);
        suggestion->found = trial.finished && !trial.smem_needed;
        needed = trial.smem_needed;
    }
}

/* Whether the suggested grid writes the rest. */
static bool try_grid(Run *run, const Footprint *footprint, Fault *fault)
{
    const Region *region = footprint->region;
    const uint32_t harmless = 1U << FAULT_UNWRITTEN_USE;
    const Trial trial = trial_run(run, &fault->suggestion, CONTENTS_USUAL, region);
    const uint64_t all = buffer_data_bytes(&region->facts);
    const uint64_t borders =
        fault->cause == CAUSE_ROUNDED_DOWN ? 2 * byte_runs_next(&footprint->runs, 0, true) : 0;
    const bool covers = trial.written > fault->count &&
                        (!region->facts.element_bytes || trial.written + borders >= all);
    fault->suggestion.needs_guard = (trial.fault_kinds & ~harmless) != 0;
    fault->suggestion.found =
        trial.finished && covers &&
        (!fault->suggestion.needs_guard ||
         (trial.fault_kinds & 1U << FAULT_PAST_END && fault->cause != CAUSE_GRID_TOO_SMALL));
    return fault->suggestion.found;
}

static void find_partial_write(Run *run)
{
    const Footprints *list = footprint_list(run);
    for (size_t i = 0; i < list->count && run->fault_count < RUN_FAULT_LIMIT; i++) {
        Fault fault;
        if (inference_of_partial_write(run, list->items[i], &fault) &&
            (fault.cause == CAUSE_NO_BLOCK_INDEX || try_grid(run, list->items[i], &fault))) {
            run->faults[run->fault_count++] = fault;
            return;
        }
    }
}

/* A hazard that goes away with other made-up contents may not exist with the user's own. */
static void doubt_hazards(Run *run)
{
    Suggestion same = {.smem = run->request.smem};
    const Footprints *list = footprint_list(run);
    bool has_read = false;
    for (size_t i = 0; i < list->count; i++)
        has_read |= byte_runs_count(&list->items[i]->runs).read > 0;
    if (!has_read && !run->request.has_guesses)
        return;
    memcpy(same.grid, run->request.grid, sizeof same.grid);
    const Trial trial = trial_run(run, &same, CONTENTS_OTHER, NULL);
    for (int i = 0; i < run->fault_count; i++)
        run->faults[i].rests_on_contents =
            fault_is_hazard(&run->faults[i]) && !(trial.repeated >> i & 1);
}

void examine_run(Run *run)
{
    const RunRequest *request = &run->request;
    bool has_hazard = false;
    consequences_drop(run);
    for (Fault *fault = run->faults; fault < run->faults + run->fault_count; fault++) {
        has_hazard |= fault_is_hazard(fault);
        /* After the first atomic on it, an element counts as written. */
        fault->count_is_partial = run->is_over || (fault->kind == FAULT_UNWRITTEN_USE &&
                                                   fault->first.access == ACCESS_ATOMIC);
        if (!run->is_over)
            inference_of_race(run, fault);
        if (!run->is_over || !fault->buffer.kind || request->is_alone)
            inference_of_stray(run, fault);
        if (fault->kind == FAULT_DYNAMIC_SHARED && request->measures_traffic &&
            (!run->halt.kind || request->is_alone))
            suggest_shared_memory(run, fault);
    }
    /* That is so the first time that a launch is made. */
    if (!request->measures_traffic)
        return;
    if (has_hazard && request->vary_inputs)
        doubt_hazards(run);
    if (!has_hazard && !run->is_over && request->kernel->definition.line)
        find_partial_write(run);
}
