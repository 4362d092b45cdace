/* run, for the user's kernel on a real GPU. A sample's results follow from its launch, while here a
 * quick simulation has to give the prediction and the expected results. */
#include "cuwhy/commands/kernel_commands.h"

#include "cuwhy/commands/kernel_gpu.h"
#include "cuwhy/gpu/errors.h"
#include "cuwhy/report/kernel_run.h"
#include "cuwhy/session/output.h"

static void predict(Experiment *experiment, const KernelSimulation *simulation)
{
    const Recording *recording = simulation->file.evidence.recording;
    const Job *job = simulation->file.job;
    experiment->fault = job->error;
    if (!recording->launches[0].finished && !simulation->file.evidence.was_refused && !job->error)
        experiment->doubt = recording->halt.kind == HALT_STOPPED
                                ? "a quick simulation did not reach the end"
                                : simulation->diagnosis.ending;
    for (const Fault *fault = recording->faults; fault < recording->faults + recording->fault_count;
         fault++) {
        const bool meets_fence = fault->kind == FAULT_PAST_END &&
                                 fault->buffer.kind == BUFFER_DEVICE &&
                                 experiment->launch.run.fence &&
                                 fault->farthest + (int64_t)fault->bytes >
                                     number_round_up(fault->buffer.size, job->alignment);
        if (meets_fence && !job->error) {
            experiment->fault = ERROR_ILLEGAL_ADDRESS;
            experiment->doubt = NULL;
            return;
        }
        if (!job->error &&
            (fault->kind <= FAULT_FREED_POINTER ||
             (fault->kind >= FAULT_DIFFERENT_BARRIERS && fault->kind <= FAULT_OUTSIDE_MASK)))
            experiment->doubt = "a GPU may or may not notice this fault";
        if (fault->kind == FAULT_ENDLESS_LOOP)
            experiment->doubt = "the simulated kernel never ends";
    }
}

static Status run_on_gpu(UserKernel *kernel)
{
    const double quick_seconds = 1;
    Session *session = kernel->call->session;
    KernelSimulation *simulation = kernel_gpu_prepare(kernel, quick_seconds, RESULTS_SAVE);
    Experiment experiment;
    if (!simulation)
        return STATUS_NOT_UNDERSTOOD;
    Job *job = simulation->file.job;
    job->results = job->has_results ? RESULTS_COMPARE : RESULTS_DROP;
    job->has_results = false;
    job->printed_bytes = 0;
    job->printed[0] = '\0';
    kernel_gpu_prepare_trial(kernel, simulation, &kernel->launch, &experiment);
    predict(&experiment, simulation);
    session_run(session, &experiment, "running on the GPU");
    session->request = REQUEST_FULL_HEIGHT;
    const KernelRun run = {&experiment, &simulation->diagnosis, &simulation->launch,
                           &kernel->values, job};
    SHOW(session, kernel_run_write(&session->doc, &run), kernel_run_json(&run));
    const bool has_passed = experiment.outcome.stage == STAGE_FINISHED && !job->wrote_past_end &&
                            !diagnosis_is_bad(&simulation->diagnosis);
    kernel_simulation_free(simulation);
    return experiment.outcome.stage == STAGE_UNUSABLE ? STATUS_NO_GPU
           : has_passed                               ? STATUS_FINE
                                                      : STATUS_FOUND;
}

Status kernel_run(Call *call, const char *name)
{
    UserKernel kernel;
    user_kernel_open(&kernel, call);
    Status status = user_kernel_prepare(&kernel, name, NULL);
    status = status == STATUS_FINE ? run_on_gpu(&kernel) : status;
    user_kernel_close(&kernel);
    return status;
}
