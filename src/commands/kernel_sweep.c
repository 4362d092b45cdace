/*
 * sweep, for the user's kernel. The original launch runs first, and its results are saved. Each
 * other launch starts from the same data, and is ranked only if it gives those results. A sample
 * needs none of this, since it checks its own results.
 */
#include "cuwhy/commands/kernel_commands.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/kernel_gpu.h"
#include "cuwhy/parse/expr.h"
#include "cuwhy/parse/formulas.h"
#include "cuwhy/report/kernel_run.h"
#include "cuwhy/report/sweep.h"
#include "cuwhy/session/output.h"

#include <stdlib.h>

#define QUICK_SECONDS 0.1

typedef struct {
    UserKernel kernel;
    Session *session;
    KernelSimulation *simulation; /* of the original; its job is the one that the GPU runs */
    Launch original;
    Names names; /* as they were */
    double original_seconds;
    Experiment experiment;
    Sweep sweep;
    Int128 values[CANDIDATE_LIMIT - 1];
    int value_count;
} Sweeping;

static SweepRow measure(Sweeping *sweeping, const Launch *launch, ResultsUse results,
                        const char *doing)
{
    Experiment *experiment = &sweeping->experiment;
    Job *job = sweeping->simulation->file.job;
    job->results = results;
    kernel_gpu_prepare_trial(&sweeping->kernel, sweeping->simulation, launch, experiment);
    experiment->trial.repeats = SWEEP_REPEATS;
    if (results == RESULTS_COMPARE && !verdict_is_legal(&experiment->verdict)) {
        verdict_judge(&experiment->verdict, &sweeping->sweep.gpu, &experiment->launch);
        return (SweepRow){ROW_REFUSED, *launch,
                          .reason = intern(experiment->verdict.findings[0].message)};
    }
    session_run(sweeping->session, experiment, doing);
    SweepRow row = sweep_row(experiment);
    if (row.kind != ROW_TIMED)
        return row;
    row.fastest = job->fastest;
    row.slowest = job->slowest;
    row.reason = job->wrote_past_end ? "it writes past the end of a buffer"
                 : !job->has_results || row.seconds <= 0
                     ? "its results could not be fetched"
                     : kernel_run_difference(sweeping->simulation->file.evidence.recording, job);
    row.kind = row.reason ? ROW_WRONG : ROW_TIMED;
    return row;
}

static void add_row(Sweeping *sweeping, SweepRow row)
{
    Sweep *sweep = &sweeping->sweep;
    if (sweeping->session->interrupted)
        return;
    row.speed = row.kind == ROW_TIMED ? sweeping->original_seconds / row.seconds : 0;
    sweep->failed |= row.kind == ROW_HANGS;
    sweep->rows[sweep->count++] = row;
}

/* A race or a stray access in shared memory can give the right results by luck. */
static void simulate_row(Sweeping *sweeping, SweepRow *row)
{
    KernelSimulation *simulation =
        row->kind == ROW_TIMED && !row->is_original &&
                !diagnosis_is_bad(&sweeping->simulation->diagnosis)
            ? kernel_simulation_run(&sweeping->kernel, &row->launch,
                                    (SimulationOptions){.seconds = QUICK_SECONDS})
            : NULL;
    const RunFinding *hazard = simulation ? diagnosis_first_hazard(&simulation->diagnosis) : NULL;
    if (hazard) {
        row->kind = ROW_WRONG;
        row->speed = 0;
        row->reason = intern_format("in a simulation, %s", hazard->message);
    }
    kernel_simulation_free(simulation);
}

static void try_blocks(Sweeping *sweeping)
{
    const Launch *original = &sweeping->original;
    const char *ptx = sweeping->kernel.source.compiled->ptx.data;
    const LaunchConfig *config = &original->config;
    Sweep *sweep = &sweeping->sweep;
    Int128 blocks[SHAPE_LIMIT][3];
    const int axes = strstr(ptx, "%tid.z") && config->grid[2] * config->block[2] > 1   ? 3
                     : strstr(ptx, "%tid.y") && config->grid[1] * config->block[1] > 1 ? 2
                                                                                       : 1;
    const int count = shapes_list(axes, blocks);
    for (int i = 0; i < count && !sweeping->session->interrupted; i++) {
        const char *doing = intern_format("measuring shape %d of %d", i + 1, count);
        Launch launch = shapes_with_block(&sweeping->kernel.written, original, blocks[i]);
        if (memcmp(blocks[i], config->block, sizeof blocks[i]) == 0)
            continue;
        SweepRow row = measure(sweeping, &launch, RESULTS_COMPARE, doing);
        /* A kernel may give each block a row of its own, whatever the block's size. */
        if (row.kind == ROW_WRONG && axes == 1 &&
            !(shapes_follow_block(&sweeping->kernel.written, &launch) & PART_BITS(SET_GRID))) {
            launch_take(&launch, original, SETTING_BIT(SET_GRID));
            const SweepRow other = measure(sweeping, &launch, RESULTS_COMPARE, doing);
            row = other.kind == ROW_TIMED ? other : row;
        }
        add_row(sweeping, row);
    }
    for (bool is_settled = false; !is_settled && !sweeping->session->interrupted;) {
        sweep_rank(sweep);
        const RowKind before = sweep->rows[0].kind;
        simulate_row(sweeping, &sweep->rows[0]);
        is_settled = sweep->rows[0].kind == before;
    }
}

/* The launch follows the define through the code or a formula. Failing that, a block as wide as the
 * define is taken to be it. */
static Launch launch_for_value(Sweeping *sweeping, Int128 value)
{
    const UserKernel *kernel = &sweeping->kernel;
    State *state = &sweeping->session->state;
    const Int128 old = device_code_value(&kernel->code, &sweeping->names, sweeping->sweep.define);
    Launch launch = kernel->launch;
    Launch read;
    Problem unused;
    if (state->followed.line && shapes_read(&kernel->written, &read)) {
        for (SettingId id = SET_GRID; id <= SET_OPTIN; id++)
            if (launch_difference(&launch, &state->as_read, SETTING_BIT(id)) == SETTING_COUNT)
                launch_take(&launch, &read, SETTING_BIT(id));
    }
    formulas_apply(&state->names, &launch, &unused);
    if (launch_difference(&launch, &sweeping->original,
                          SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK)) != SETTING_COUNT ||
        state->followed.line || old < 2 || value < 1)
        return launch;
    Int128 block[3];
    for (int axis = 0; axis < 3; axis++)
        block[axis] = launch.config.block[axis] == old ? value : launch.config.block[axis];
    return shapes_with_block(&kernel->written, &launch, block);
}

static bool set_value(Sweeping *sweeping, Int128 value)
{
    Names *names = &sweeping->session->state.names;
    *names = sweeping->names;
    return formulas_set_name(names, sweeping->sweep.define, value, "", 0,
                             &sweeping->kernel.call->problem);
}

static void try_values(Sweeping *sweeping)
{
    UserKernel *kernel = &sweeping->kernel;
    Problem *problem = &kernel->call->problem;
    kernel->is_quiet = true;
    for (int i = 0; i < sweeping->value_count && !sweeping->session->interrupted; i++) {
        const Int128 value = sweeping->values[i];
        SweepRow row = {ROW_REFUSED, sweeping->original, .reason = NULL};
        kernel->launch = sweeping->original;
        if (set_value(sweeping, value) && user_kernel_rebuild(kernel) == STATUS_FINE) {
            const Launch launch = launch_for_value(sweeping, value);
            job_file_replace(&sweeping->simulation->file, &kernel->source);
            row = measure(sweeping, &launch, RESULTS_COMPARE,
                          intern_format("measuring value %d of %d", i + 1, sweeping->value_count));
            simulate_row(sweeping, &row);
        }
        row.reason = problem->message[0] ? intern(problem->message) : row.reason;
        row.value = value;
        problem->message[0] = '\0';
        add_row(sweeping, row);
    }
    sweeping->session->state.names = sweeping->names;
    kernel->launch = sweeping->original;
    user_kernel_rebuild(kernel);
}

static bool read_values(Sweeping *sweeping, Call *call, const char *define)
{
    Problem inner;
    Scan scan = {define, strcspn(define, "=") + 1, strlen(define), .problem = &inner};
    sweeping->sweep.define = intern_format("%.*s", (int)scan.at - 1, define);
    do {
        if (sweeping->value_count == (int)COUNT_OF(sweeping->values))
            return problem_set(&call->problem, NOWHERE, "a define may have %d values",
                               sweeping->value_count);
        if (!expr_read(&scan, &sweeping->values[sweeping->value_count++]))
            return problem_set(&call->problem, NOWHERE, "in %s, %s", define, inner.message);
    } while (scan_take(&scan, ","));
    if (scan_peek(&scan))
        return problem_set(&call->problem, NOWHERE,
                           "expected whole numbers with commas between them, as in TILE=8,16,32");
    if (!device_code_has_constant(&sweeping->kernel.code, sweeping->sweep.define))
        return problem_set(&call->problem, NOWHERE,
                           "%s is no setting, and no define or constant of the device code",
                           sweeping->sweep.define);
    /* A define that the text lacks starts at its first value. */
    return device_code_value(&sweeping->kernel.code, &call->session->state.names,
                             sweeping->sweep.define) != NO_DEFINITION ||
           formulas_set_name(&call->session->state.names, sweeping->sweep.define,
                             sweeping->values[0], "", 0, &call->problem);
}

/* Without results that the original repeats, nothing can be compared. */
static bool measure_original(Sweeping *sweeping)
{
    Session *session = sweeping->session;
    SweepRow row = measure(sweeping, &sweeping->original, RESULTS_SAVE, "measuring the original");
    if (row.kind == ROW_TIMED)
        row = measure(sweeping, &sweeping->original, RESULTS_COMPARE, "measuring the original");
    row.is_original = true;
    sweeping->original_seconds = row.seconds;
    if (row.kind == ROW_TIMED)
        add_row(sweeping, row);
    else
        sweeping->sweep.obstacle =
            intern_format(sweeping->experiment.outcome.stage == STAGE_FINISHED &&
                                  !sweeping->simulation->file.job->wrote_past_end
                              ? "the original launch gives other results each time: %s"
                              : "the original launch fails: %s",
                          session->interrupted ? "Ctrl-C stopped it" : row.reason);
    return row.kind == ROW_TIMED;
}

static Status measure_all(Sweeping *sweeping)
{
    Session *session = sweeping->session;
    Sweep *sweep = &sweeping->sweep;
    sweeping->simulation = kernel_gpu_prepare(&sweeping->kernel, QUICK_SECONDS, RESULTS_DROP);
    if (!sweeping->simulation)
        return STATUS_NOT_UNDERSTOOD;
    sweeping->original = sweeping->kernel.launch;
    sweeping->names = session->state.names;
    sweep->kernel = sweeping->kernel.name;
    sweep->has_hazard = diagnosis_is_bad(&sweeping->simulation->diagnosis);
    if (measure_original(sweeping))
        (sweep->define ? try_values : try_blocks)(sweeping);
    sweep->interrupted = session->interrupted;
    sweep_rank(sweep);
    sweeping->kernel.call->problem.message[0] = '\0';
    SHOW(session, sweep_write_own(&session->doc, sweep, &sweeping->kernel.values),
         sweep_json(sweep, &sweeping->kernel.values));
    const SweepRow *best = sweep_best(sweep);
    if (best && (!sweep->define || set_value(sweeping, best->value)))
        state_adopt_launch(&session->state, &best->launch, ALL_SETTINGS);
    return sweep_passed(sweep) ? STATUS_FINE : STATUS_FOUND;
}

Status kernel_sweep(Call *call, const char *name, const char *define)
{
    Sweeping *sweeping = util_zeroed(1, sizeof *sweeping);
    sweeping->session = call->session;
    sweeping->sweep.gpu = call->session->state.target.gpu;
    user_kernel_open(&sweeping->kernel, call);
    Status status = define && !read_values(sweeping, call, define)
                        ? STATUS_NOT_UNDERSTOOD
                        : user_kernel_prepare(&sweeping->kernel, name, NULL);
    status = status == STATUS_FINE ? measure_all(sweeping) : status;
    kernel_simulation_free(sweeping->simulation);
    user_kernel_close(&sweeping->kernel);
    free(sweeping);
    return status;
}
