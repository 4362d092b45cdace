/*
 * Finds out what a run of a kernel alone owes to its made-up values. If those decide an address or
 * a branch, the launch is made again with other kinds of values:
 *
 * - A race or a fault at a barrier is the kernel's own if it stays when no integer repeats.
 * - Any other fault is its own if it stays with the most harmless values.
 * - If there was no fault, large values may reach lines that the usual ones did not.
 */
#include "cuwhy/simulation/made_up.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/diagnosis/inference.h"
#include "cuwhy/diagnosis/trial.h"
#include "cuwhy/sim/exec/faults.h"

typedef struct {
    Run *run;
    const MadeUp *made_up;
    Trial trials[CONTENTS_KIND_COUNT];
    bool was_tried[CONTENTS_KIND_COUNT];
} Judging;

static const Trial *trial_of(Judging *judging, ContentsKind kind)
{
    if (!judging->was_tried[kind])
        judging->trials[kind] = trial_with_contents(judging->run, kind, judging->made_up->vary);
    judging->was_tried[kind] = true;
    return &judging->trials[kind];
}

/* The made-up values that decide where this buffer is accessed. */
static BufferSet indices_of(const MadeUp *made_up, const BufferFacts *buffer)
{
    const Steering *steering = made_up->steering;
    return made_up->sources & (buffer->type && buffer->allocated - 1 < JOB_BUFFERS
                                   ? steering->indexed_by[buffer->allocated - 1]
                               : buffer->kind >= BUFFER_SHARED ? steering->inner_indexed_by
                                                               : steering->indices);
}

static bool is_about_threads(const Fault *fault)
{
    return fault->kind == FAULT_RACE || fault->kind == FAULT_DIFFERENT_BARRIERS ||
           fault->kind == FAULT_ABSENT_THREADS || fault->kind == FAULT_OUTSIDE_MASK;
}

/* The same mistake in another run, or NULL. */
static const Fault *find_twin(const Trial *trial, const Fault *fault)
{
    for (const Fault *other = trial->faults; other < trial->faults + trial->fault_count; other++)
        if (other->kind == fault->kind &&
            (fault_same_place(other->first.place, fault->first.place) ||
             (other->buffer.kind && (fault_same_buffer(&other->buffer, &fault->buffer) ||
                                     fault_same_buffer(&other->buffer, &fault->also)))))
            return other;
    return NULL;
}

static void adopt(const Run *run, Fault *fault, const Fault *other, const Trial *trial)
{
    *fault = *other;
    fault->count_is_partial = !trial->finished;
    inference_of_race(run, fault);
    inference_of_stray(run, fault);
}

static bool is_kernels_own(Judging *judging, Fault *fault)
{
    const MadeUp *made_up = judging->made_up;
    const bool is_indexed = indices_of(made_up, &fault->buffer) ||
                            (fault->also.kind && indices_of(made_up, &fault->also));
    if (fault->kind == FAULT_RACE && fault->cause == CAUSE_UPDATE && !is_indexed)
        return true;
    if (is_about_threads(fault))
        return find_twin(trial_of(judging, CONTENTS_DISTINCT), fault) != NULL;
    const Trial *trial = trial_of(judging, CONTENTS_HARMLESS);
    const Fault *twin = find_twin(trial, fault);
    /* A fault names only two of the buffers that it joins, and a third may have added threads. */
    if (!twin || (!is_indexed && !(fault->also.kind && made_up->steering->indices)))
        return twin != NULL;
    if (twin->offset == fault->offset && twin->farthest == fault->farthest &&
        (twin->count == fault->count || !trial->finished || judging->run->is_over))
        return true;
    /* It may be two mistakes on one line, of which only one needs the made-up indices. */
    const Fault *third = find_twin(trial_of(judging, CONTENTS_DISTINCT), twin);
    if (indices_of(made_up, &twin->buffer) &&
        !(third && twin->offset == fault->offset && twin->offset == third->offset &&
          twin->farthest == third->farthest))
        return false;
    adopt(judging->run, fault, twin, trial);
    return true;
}

static void blame_values(const Judging *judging, Fault *fault, const char *values)
{
    const MadeUp *made_up = judging->made_up;
    const BufferSet indices = indices_of(made_up, &fault->buffer);
    const BufferSet any = made_up->steering->tested | made_up->steering->indices;
    Recording *recording = judging->run->recording;
    const char *names =
        steering_names(made_up->job, recording, indices ? indices : any & made_up->sources, "or");
    fault->rests_on_contents =
        recording_add_name(recording, intern_format("%s in %s", values, names));
}

/* A stray access that the values caused may have hidden a race. */
static void add_hidden_race(Judging *judging)
{
    Run *run = judging->run;
    const Trial *trial = trial_of(judging, CONTENTS_DISTINCT);
    for (const Fault *race = trial->faults; race < trial->faults + trial->fault_count; race++) {
        if (race->kind == FAULT_RACE && run->fault_count < RUN_FAULT_LIMIT &&
            find_twin(trial_of(judging, CONTENTS_HARMLESS), race)) {
            adopt(run, &run->faults[run->fault_count++], race, trial);
            return;
        }
    }
}

/* That large indices leave a table says nothing, unless a guard lets just one of them through. */
static void try_large_values(Judging *judging)
{
    Run *run = judging->run;
    const Trial *trial = trial_of(judging, CONTENTS_LARGE);
    const Fault *first = trial->faults;
    if (!trial->fault_count || run->fault_count == RUN_FAULT_LIMIT || first->kind == FAULT_ASSERT ||
        first->kind == FAULT_TRAP || first->kind == FAULT_ENDLESS_LOOP)
        return;
    const bool is_one_too_far =
        first->kind == FAULT_PAST_END && (uint64_t)first->farthest == first->buffer.size;
    if (indices_of(judging->made_up, &first->buffer) && !is_one_too_far)
        return;
    Fault *fault = &run->faults[run->fault_count++];
    adopt(run, fault, first, trial);
    if (first->kind != FAULT_RACE || first->cause != CAUSE_UPDATE)
        blame_values(judging, fault, "larger values");
}

void made_up_judge(Run *run, const MadeUp *made_up)
{
    const Steering *steering = made_up->steering;
    Judging judging = {run, made_up, .was_tried = {false}};
    bool has_hazard = false;
    bool has_own = false;
    bool has_race = false;
    for (Fault *fault = run->faults; fault < run->faults + run->fault_count; fault++) {
        if (fault->kind == FAULT_BAD_CALL && made_up->sources) {
            fault->rests_on_contents =
                recording_add_name(run->recording, "a made-up pointer to a function");
            return;
        }
    }
    if (!((steering->tested | steering->indices) & made_up->sources))
        return;
    for (Fault *fault = run->faults; fault < run->faults + run->fault_count; fault++) {
        if (!fault_is_hazard(fault))
            continue;
        has_hazard = true;
        has_race |= fault->kind == FAULT_RACE;
        if (is_kernels_own(&judging, fault))
            has_own = true;
        else
            blame_values(&judging, fault, fault->kind == FAULT_RACE ? "repeats" : "some values");
    }
    if (has_hazard && !has_own && !has_race)
        add_hidden_race(&judging);
    if (!has_hazard && !run->is_over && !made_up->job->is_exercise)
        try_large_values(&judging);
}
