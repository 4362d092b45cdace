/* Runs a launch again from the same memory, with another grid, more shared memory or other made-up
 * contents. A child process does that, so the launch itself keeps its results. */
#include "cuwhy/diagnosis/trial.h"

#include "cuwhy/process/child.h"
#include "cuwhy/sim/checks/checks.h"
#include "cuwhy/sim/checks/footprint.h"
#include "cuwhy/sim/exec/faults.h"
#include "cuwhy/sim/exec/grid.h"

#include <math.h>
#include <sys/mman.h>

typedef struct {
    Run *run;
    const Suggestion *suggestion;
    const Region *watched;
    ContentsKind contents;
    VaryInputs *vary;
    Trial *result;
} Trying;

static void try_here(void *context)
{
    enum { LEAST_BUDGET = 5000000, MOST_BUDGET = 100000000, LOOKING_BUDGET = 10000000, GROWTH = 8 };
    const Trying *trying = context;
    const Suggestion *suggestion = trying->suggestion;
    Run *run = trying->run;
    RunRequest request = run->request;
    Run again;
    memcpy(request.grid, suggestion->grid, sizeof request.grid);
    request.smem = suggestion->smem;
    request.budget = run->tally.executed < MOST_BUDGET / GROWTH
                         ? LEAST_BUDGET + GROWTH * run->tally.executed
                         : MOST_BUDGET;
    /* Large values are tried on sound kernels too, which should not wait long for them. */
    if (trying->contents == CONTENTS_LARGE && request.budget > LOOKING_BUDGET)
        request.budget = LOOKING_BUDGET;
    request.contents = trying->contents;
    request.reached = trying->vary ? request.reached : NULL;
    request.measures_traffic = false;
    request.pass_output = NULL;
    grid_undo(run);
    if (trying->vary)
        trying->vary(run, trying->contents);
    grid_free(run);
    grid_run(&again, &request, &all_checks);
    const Footprint *watched = trying->watched ? trying->watched->footprint : NULL;
    Trial trial = {!again.is_over,
                   .watched = watched ? byte_runs_count(&watched->runs) : (ByteCounts){0}};
    for (const Fault *fault = again.faults; fault < again.faults + again.fault_count; fault++) {
        if (fault_is_hazard(fault))
            trial.faults[trial.fault_count++] = *fault;
        if (fault->kind == FAULT_DYNAMIC_SHARED)
            trial.smem_needed = (uint64_t)fault->farthest + fault->bytes;
    }
    *trying->result = trial;
}

/* The host's own memory may be shared with other processes, and then a child would change it. */
static bool touches_registered_memory(const Run *run)
{
    for (size_t i = 0; i < footprint_list(run)->count; i++)
        if (footprint_list(run)->items[i]->region->facts.kind == BUFFER_PINNED &&
            !footprint_list(run)->items[i]->region->pages.start)
            return true;
    return false;
}

static Trial try_in_child(Trying trying)
{
    Trial *shared =
        mmap(NULL, sizeof(Trial), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return (Trial){0};
    trying.result = shared;
    const ChildPlan plan = {.function = try_here, .context = &trying, .streams = CHILD_NO_STREAMS};
    Child child;
    if (!touches_registered_memory(trying.run) && child_start(&child, &plan) == 0) {
        child_wait(&child, NULL, INFINITY);
        child_stop(&child);
    }
    const Trial trial = *shared;
    munmap(shared, sizeof trial);
    return trial;
}

Trial trial_run(Run *run, const Suggestion *suggestion, const Region *watched)
{
    return try_in_child((Trying){run, suggestion, .watched = watched});
}

Trial trial_with_contents(Run *run, ContentsKind contents, VaryInputs *vary)
{
    Suggestion same = {.smem = run->request.smem};
    memcpy(same.grid, run->request.grid, sizeof same.grid);
    return try_in_child((Trying){run, &same, .contents = contents, .vary = vary});
}
