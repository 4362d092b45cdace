/* Runs a launch again from the same memory, with another grid, more shared memory, other made-up
 * contents or other checks. A child process does that, so the launch itself keeps its results. */
#include "cuwhy/diagnosis/trial.h"

#include "cuwhy/process/child.h"
#include "cuwhy/sim/checks/checks.h"
#include "cuwhy/sim/checks/footprint.h"
#include "cuwhy/sim/code/decode.h"
#include "cuwhy/sim/exec/faults.h"
#include "cuwhy/sim/exec/grid.h"

#include <math.h>
#include <sys/mman.h>

typedef struct {
    Run *run;
    RunRequest request;
    ObserverTable *checks;
    const Region *watched;
    VaryInputs *vary;
    void (*examine)(Run *run);
    Trial *result;
} Trying;

static void try_here(void *context)
{
    Trying *trying = context;
    Run again;
    trying->request.reached = trying->vary ? trying->request.reached : NULL;
    trying->request.measures_traffic = false;
    trying->request.pass_output = NULL;
    grid_undo(trying->run);
    if (trying->vary)
        trying->vary(trying->run, trying->request.contents);
    grid_free(trying->run);
    decode_function(trying->request.kernel);
    grid_run(&again, &trying->request, trying->checks);
    if (trying->examine && again.fault_count)
        trying->examine(&again);
    const Footprint *watched = trying->watched ? trying->watched->footprint : NULL;
    Trial trial = {!again.is_over,
                   .watched = watched ? byte_runs_count(&watched->runs) : (ByteCounts){0}};
    for (const Fault *fault = again.faults; fault < again.faults + again.fault_count; fault++) {
        if (fault_is_hazard(fault) || fault->kind == FAULT_NOT_A_NUMBER)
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

static RunRequest with_budget(const Run *run)
{
    enum { LEAST_BUDGET = 5000000, MOST_BUDGET = 100000000, GROWTH = 8 };
    RunRequest request = run->request;
    request.budget = run->tally.executed < MOST_BUDGET / GROWTH
                         ? LEAST_BUDGET + GROWTH * run->tally.executed
                         : MOST_BUDGET;
    return request;
}

Trial trial_run(Run *run, const Suggestion *suggestion, const Region *watched)
{
    RunRequest request = with_budget(run);
    memcpy(request.grid, suggestion->grid, sizeof request.grid);
    request.smem = suggestion->smem;
    return try_in_child((Trying){run, request, &all_checks, .watched = watched});
}

Trial trial_with_contents(Run *run, ContentsKind contents, VaryInputs *vary)
{
    enum { LOOKING_BUDGET = 10000000 };
    RunRequest request = with_budget(run);
    request.contents = contents;
    /* Large values are tried on sound kernels too, which should not wait long for them. */
    if (contents == CONTENTS_LARGE && request.budget > LOOKING_BUDGET)
        request.budget = LOOKING_BUDGET;
    return try_in_child((Trying){run, request, &all_checks, .vary = vary});
}

Trial trial_with_checks(Run *run, const RunRequest *request, ObserverTable *checks,
                        void (*examine)(Run *run))
{
    return try_in_child((Trying){run, *request, checks, .examine = examine});
}
