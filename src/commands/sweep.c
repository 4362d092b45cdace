/* sweep: answers "which block shape should I use?" by measuring. */
#include "cuwhy/commands/options.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/kernel_commands.h"
#include "cuwhy/commands/simulate_request.h"
#include "cuwhy/commands/user_kernel.h"
#include "cuwhy/report/sweep.h"
#include "cuwhy/session/output.h"

static Status sweep_sample(Call *call, const Gpu *gpu, SampleId sample)
{
    Session *session = call->session;
    const Launch *data = &session->state.launch;
    Sweep sweep = {*gpu, sample_table[sample].kernel.name, .sample = sample};
    Candidate candidates[CANDIDATE_LIMIT];
    const int count = candidates_list(gpu, sample, data, candidates);
    Experiment experiment;
    /* From the last, so that the library calls are timed beside the fastest kernels. */
    for (int i = count - 1; i >= 0; i--) {
        sweep_prepare(&sweep, &candidates[i], &experiment);
        session_run(session, &experiment,
                    intern_format("measuring shape %d of %d", count - i, count));
        sweep.interrupted = session->interrupted;
        if (!sweep_add(&sweep, &candidates[i], &experiment))
            break;
    }
    sweep_rank(&sweep);
    SHOW(session, sweep_write_sample(&session->doc, &sweep, data), sweep_json(&sweep, NULL));
    const SweepRow *best = sweep_best(&sweep);
    if (best && !session->state.lesson)
        state_adopt_launch(&session->state, &best->launch, 0);
    return sweep_passed(&sweep) ? STATUS_FINE : STATUS_FOUND;
}

static Status sweep_own_code(Call *call, const Gpu *gpu)
{
    State *state = &call->session->state;
    SimulateRequest request = {.needs_kernel = true};
    state_set_target(state, gpu,
                     state->target.origin == TARGET_CHOSEN ? TARGET_CHOSEN : TARGET_INFERRED);
    const Status status = simulate_request_read(&request, call)
                              ? kernel_sweep(call, request.kernel, request.define)
                              : STATUS_NOT_UNDERSTOOD;
    simulate_request_free(&request);
    return status;
}

Status command_sweep(Call *call)
{
    const State *state = &call->session->state;
    const bool is_own = call->names_code ? user_text_is_meant(call)
                                         : call->count == 0 && user_text_defines(state, NULL);
    const SampleId sample = call->count ? sample_find(call->words[0]->text) : SAMPLE_COUNT;
    if (!is_own && sample != SAMPLE_COPY && sample != SAMPLE_LOOP)
        return call_refuse(call, call->count ? 0 : -1,
                           "sweep takes copy3D or loopTest, or a file or a kernel of your own");
    if (!is_own && !launch_has(&state->launch, SET_SIZE))
        return call_refuse(call, -1, "sweep needs the size of the data, such as size=512,512,512");
    const Option named = {.text = call->edits.gpu[0] ? call->edits.gpu : NULL};
    Gpu gpu;
    const Status status = options_device(call, &named, &gpu);
    if (status != STATUS_FINE)
        return status;
    call->session->request = REQUEST_FULL_HEIGHT;
    return is_own ? sweep_own_code(call, &gpu) : sweep_sample(call, &gpu, sample);
}
