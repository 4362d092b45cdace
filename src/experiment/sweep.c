/*
 * Turns the outcomes of a sweep into ranked rows. CUDA's own calls are ranked among the launches.
 */
#include "cuwhy/experiment/sweep.h"

#include "cuwhy/base/intern.h"

SweepRow sweep_row(const Experiment *experiment)
{
    const Outcome *outcome = &experiment->outcome;
    SweepRow row = {ROW_TIMED, experiment->typed, .seconds = outcome->seconds,
                    .occupancy = occupancy_percent(&experiment->verdict.occupancy)};
    if (outcome->stage == STAGE_FINISHED)
        return row;
    row.kind = outcome->stage == STAGE_TIMED_OUT ? ROW_HANGS
               : outcome->stage == STAGE_FAULTED ? ROW_WRONG
                                                 : ROW_REFUSED;
    row.reason =
        row.kind == ROW_HANGS
            ? intern_format("still running after %s",
                            number_duration((double)experiment->launch.run.timeout_ms / 1000).s)
            : intern(outcome->error    ? outcome->error_text
                     : outcome->log[0] ? outcome->log
                                       : "its buffers do not fit");
    return row;
}

static void add_library_rows(Sweep *sweep, const Experiment *experiment, double moved)
{
    const Outcome *outcome = &experiment->outcome;
    const bool copies = sweep->sample == SAMPLE_COPY;
    /* A flat call covers padding and ghosts too, and is credited with them. */
    sweep->bytes = (double)coverage_array_cells(&experiment->launch) * (copies ? 2 : 4);
    sweep->l2_bytes = (double)outcome->l2_bytes;
    if (outcome->flat_seconds > 0)
        sweep->rows[sweep->count++] =
            (SweepRow){ROW_LIBRARY, .mapping = copies ? "cudaMemcpy" : "cudaMemset",
                       .speed = sweep->bytes / outcome->flat_seconds / 1e9};
    if (outcome->pitched_seconds > 0)
        sweep->rows[sweep->count++] = (SweepRow){ROW_LIBRARY, .mapping = "cudaMemcpy3D",
                                                 .speed = moved / outcome->pitched_seconds / 1e9};
}

void sweep_prepare(const Sweep *sweep, const Candidate *candidate, Experiment *experiment)
{
    experiment_prepare(experiment, sweep->sample, &sweep->gpu, &candidate->launch);
    experiment->trial.repeats = SWEEP_REPEATS;
    experiment->trial.library = sweep->bytes <= 0;
}

bool sweep_add(Sweep *sweep, const Candidate *candidate, const Experiment *experiment)
{
    const Outcome *outcome = &experiment->outcome;
    if (outcome->stage == STAGE_TOO_LONG || sweep->interrupted) {
        sweep->skipped++;
        return !sweep->interrupted;
    }
    if (outcome->stage != STAGE_FINISHED) {
        sweep->failed = true;
        sweep->failure = experiment;
        return false;
    }
    BlockResources resources = verdict_block_resources(&experiment->verdict);
    resources.regs = (int64_t)number_max(number_min(outcome->kernel.regs, 255), 0);
    const Occupancy occupancy = occupancy_of(&sweep->gpu.limits, resources);
    const double moved =
        (double)experiment->verdict.coverage.elements * (sweep->sample == SAMPLE_COPY ? 2 : 4);
    const bool verified = experiment->verified == ANSWER_YES;
    sweep->failed |= !verified;
    sweep->rows[sweep->count++] =
        (SweepRow){verified ? ROW_TIMED : ROW_WRONG, candidate->launch,
                   .speed = verified && outcome->seconds > 0 ? moved / outcome->seconds / 1e9 : 0,
                   .occupancy = occupancy_percent(&occupancy), .mapping = candidate->mapping};
    if (experiment->trial.library)
        add_library_rows(sweep, experiment, moved);
    return true;
}

static bool comes_before(const SweepRow *a, const SweepRow *b)
{
    return a->speed != b->speed ? a->speed > b->speed : a->kind < b->kind;
}

/* Unlike qsort, this leaves equal rows in the order in which they were measured. */
void sweep_rank(Sweep *sweep)
{
    for (int i = 1; i < sweep->count; i++) {
        const SweepRow row = sweep->rows[i];
        int place = i;
        for (; place > 0 && comes_before(&row, &sweep->rows[place - 1]); place--)
            sweep->rows[place] = sweep->rows[place - 1];
        sweep->rows[place] = row;
    }
}

const SweepRow *sweep_best(const Sweep *sweep)
{
    const double least_gain = 1.02;
    const SweepRow *best = NULL;
    for (const SweepRow *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
        best = !best && row->kind == ROW_TIMED ? row : best;
        if (best && row->is_original &&
            (best->seconds >= row->fastest || best->speed <= least_gain))
            return NULL;
    }
    return best;
}

bool sweep_passed(const Sweep *sweep)
{
    bool has_timed = false;
    for (int i = 0; i < sweep->count; i++)
        has_timed |= sweep->rows[i].kind == ROW_TIMED;
    return has_timed && !sweep->failed && !sweep->interrupted && !sweep->has_hazard;
}

bool sweep_is_cached(const Sweep *sweep)
{
    return sweep->count > 0 && sweep->bytes <= sweep->l2_bytes;
}
