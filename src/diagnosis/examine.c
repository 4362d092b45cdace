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
        const Trial trial = trial_run(run, suggestion, NULL);
        suggestion->found = trial.finished && !trial.smem_needed;
        needed = trial.smem_needed;
    }
}

static bool has_fault(const Trial *trial, FaultKind kind)
{
    for (int i = 0; i < trial->fault_count; i++)
        if (trial->faults[i].kind == kind)
            return true;
    return false;
}

/* A buffer with one result for each block grows with the grid, and needs no guard. */
static bool lacks_guard(const Run *run, const Trial *trial)
{
    for (const Fault *fault = trial->faults; fault < trial->faults + trial->fault_count; fault++)
        if (fault->kind != FAULT_UNWRITTEN_USE &&
            !(fault->kind == FAULT_PAST_END &&
              fault->buffer.size == run->block_count * fault->bytes))
            return true;
    return false;
}

/* A kernel with one result for each thread would fill any buffer, if it got enough blocks. */
static bool stops_extra_block(Run *run, const Fault *fault)
{
    Suggestion larger = fault->suggestion;
    larger.grid[0]++;
    const Trial trial = trial_run(run, &larger, NULL);
    return trial.finished && !lacks_guard(run, &trial);
}

/* Whether the suggested grid reaches the rest. */
static bool try_grid(Run *run, const Footprint *footprint, Fault *fault)
{
    const Region *region = footprint->region;
    const Trial trial = trial_run(run, &fault->suggestion, region);
    const uint64_t all = fault->figures[1]
                             ? buffer_data_bytes(&region->facts)
                             : (uint64_t)fault->figures[0] * inference_share(run, footprint);
    const uint64_t reached =
        fault->first.access == ACCESS_LOAD ? trial.watched.read : trial.watched.written;
    const uint64_t first = fault->first.access == ACCESS_LOAD
                               ? byte_runs_count(&footprint->runs).start
                               : byte_runs_next(&footprint->runs, 0, true);
    const uint64_t borders = fault->cause == CAUSE_ROUNDED_DOWN ? 2 * first : 0;
    const bool covers =
        reached > fault->count && (!region->facts.element_bytes || reached + borders >= all ||
                                   (borders && trial.watched.end + first >= all));
    fault->suggestion.needs_guard = lacks_guard(run, &trial);
    fault->suggestion.found =
        trial.finished && covers &&
        (!fault->suggestion.needs_guard ||
         (has_fault(&trial, FAULT_PAST_END) && fault->cause != CAUSE_GRID_TOO_SMALL));
    fault->suggestion.has_guard =
        fault->suggestion.found && !fault->suggestion.needs_guard &&
        (fault->figures[1] || trial.watched.end <= all) &&
        (fault->cause != CAUSE_GRID_TOO_SMALL || stops_extra_block(run, fault));
    return fault->suggestion.found;
}

static bool find_gap(Run *run, AccessKind access)
{
    const Footprints *list = footprint_list(run);
    for (size_t i = 0; i < list->count && run->fault_count < RUN_FAULT_LIMIT; i++) {
        Fault fault;
        if ((inference_of_gap(run, list->items[i], access, &fault) &&
             (fault.cause == CAUSE_NO_BLOCK_INDEX || try_grid(run, list->items[i], &fault))) ||
            inference_of_dropped_share(run, list->items[i], &fault)) {
            run->faults[run->fault_count++] = fault;
            return true;
        }
    }
    return false;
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
    if (!has_hazard && !run->is_over && request->kernel->definition.line &&
        !find_gap(run, ACCESS_STORE))
        find_gap(run, ACCESS_LOAD);
}
