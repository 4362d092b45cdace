/* Runs a launch again from the same memory, with another grid, more shared memory or other made-up
 * contents. A child process does that, so the launch itself keeps its results. */
#include "cuwhy/diagnosis/trial.h"

#include "cuwhy/process/child.h"
#include "cuwhy/sim/checks/checks.h"
#include "cuwhy/sim/checks/footprint.h"
#include "cuwhy/sim/exec/grid.h"

#include <math.h>
#include <sys/mman.h>

typedef struct {
    Run *run;
    const Suggestion *suggestion;
    ContentsKind contents;
    const Region *watched;
    Trial *result;
} Trying;

/* The threads and the place of a race may move with the data, but a stray access has to stay. */
static bool repeats(const Fault *fault, const Fault *old, bool are_whole)
{
    if (fault->kind != old->kind)
        return false;
    if (fault->kind == FAULT_RACE)
        return fault_same_buffer(&fault->buffer, &old->buffer) ||
               fault_same_place(fault->first.place, old->first.place);
    return fault_same_place(fault->first.place, old->first.place) && fault->offset == old->offset &&
           (!are_whole || (fault->farthest == old->farthest && fault->count == old->count));
}

static void try_here(void *context)
{
    enum { LEAST_BUDGET = 5000000, MOST_BUDGET = 100000000, GROWTH = 8 };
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
    request.contents = trying->contents;
    request.measures_traffic = false;
    request.pass_output = NULL;
    grid_undo(run);
    if (trying->contents == CONTENTS_OTHER)
        request.vary_inputs(run);
    grid_free(run);
    grid_run(&again, &request, &all_checks);
    const Footprint *watched = trying->watched ? trying->watched->footprint : NULL;
    Trial trial = {!again.is_over,
                   .written = watched ? byte_runs_count(&watched->runs).written : 0};
    for (const Fault *fault = again.faults; fault < again.faults + again.fault_count; fault++) {
        trial.fault_kinds |= (uint32_t)fault_is_hazard(fault) << fault->kind;
        if (fault->kind == FAULT_DYNAMIC_SHARED)
            trial.smem_needed = (uint64_t)fault->farthest + fault->bytes;
        for (int i = 0; i < run->fault_count; i++)
            trial.repeated |=
                (uint32_t)repeats(fault, &run->faults[i], !run->is_over && !again.is_over) << i;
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

Trial trial_run(Run *run, const Suggestion *suggestion, ContentsKind contents,
                const Region *watched)
{
    _Static_assert(FAULT_KIND_COUNT <= 32, "a Trial has a bit for each kind of fault");
    Trial *shared =
        mmap(NULL, sizeof(Trial), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return (Trial){0};
    Trying trying = {run, suggestion, contents, watched, shared};
    const ChildPlan plan = {.function = try_here, .context = &trying, .streams = CHILD_NO_STREAMS};
    Child child;
    if (!touches_registered_memory(run) && child_start(&child, &plan) == 0) {
        child_wait(&child, NULL, INFINITY);
        child_stop(&child);
    }
    const Trial trial = *shared;
    munmap(shared, sizeof trial);
    return trial;
}
