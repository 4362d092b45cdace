/* Takes a launch through the rules, and hands it to the device. */
#include "launch.h"

#include "cuwhy/gpu/errors.h"
#include "cuwhy/model/recorded.h"
#include "cuwhy/model/verdict.h"

#include <stdlib.h>

static LaunchFacts facts_of(const Symbol *kernel, const LaunchCall *call)
{
    LaunchFacts facts = functions_facts(kernel);
    memcpy(facts.grid, &call->grid, sizeof facts.grid);
    memcpy(facts.block, &call->block, sizeof facts.block);
    if (call->cluster.x | call->cluster.y | call->cluster.z)
        memcpy(facts.cluster, &call->cluster, sizeof facts.cluster);
    facts.smem = call->smem;
    facts.coop = call->is_cooperative;
    facts.stack = call->stack ? call->stack : stacks_record();
    return facts;
}

static uint8_t *lay_out(const Function *kernel, void *const *arguments)
{
    uint8_t *bytes = util_zeroed(kernel->argument_bytes + 1, 1);
    for (uint32_t i = 0; arguments && i < kernel->source->parameter_count; i++)
        memcpy(bytes + kernel->slots[i].offset, arguments[i], kernel->slots[i].size);
    return bytes;
}

/* Only the runtime knows by which addresses the host names the variables. */
static void recognise_symbols(uint32_t first)
{
    Recording *recording = runtime.recording;
    for (uint32_t i = first; i < recording->fault_count && i < RECORDING_FAULTS; i++) {
        Fault *fault = &recording->faults[i];
        const Region *variable = fault->kind == FAULT_HOST_POINTER
                                     ? registration_variable(pointer_at((uint64_t)fault->offset))
                                     : NULL;
        if (variable) {
            fault->cause = CAUSE_SYMBOL_AS_POINTER;
            fault->text = variable->facts.name;
        }
    }
}

/* The error that the target gives. A GPU that this toolkit cannot drive answers as under CUDA 12.
 */
static cudaError_t refusal_of(const Verdict *verdict)
{
    const int own = verdict_error(verdict, CUDART_VERSION >= 13000 ? API_CUDA13 : API_CUDA12);
    const int error = own == ERROR_NONE_REPORTED ? verdict_error(verdict, API_CUDA12) : own;
    return error == ERROR_NONE_REPORTED ? cudaErrorInvalidValue : (cudaError_t)error;
}

cudaError_t launch_perform(const void *handle, const LaunchCall *call, void **arguments)
{
    static Verdict verdict;
    const Symbol *kernel = registration_kernel(handle);
    Stream *stream = streams_find(call->stream);
    if (!kernel)
        return functions_refusal(handle);
    if (!arguments && kernel->function->source->parameter_count > 0)
        return cudaErrorInvalidValue;
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (runtime.device.error)
        return cudaSuccess;
    const LaunchFacts facts = facts_of(kernel, call);
    const Launch launch = recorded_launch(runtime.recording, &facts);
    const uint32_t faults = runtime.recording->fault_count;
    uint8_t *bytes = lay_out(kernel->function, arguments);
    verdict_judge_quietly(&verdict, &runtime.gpu, &launch);
    const LaunchWork work = {
        kernel->function,
        facts,
        bytes,
        kernel->facts.element_bytes,
        verdict_is_sound(&verdict),
        verdict_is_legal(&verdict),
        .request = {.warps_per_sm = (uint32_t)(runtime.gpu.limits.max_threads_per_sm / LANE_COUNT),
                    .resident_limit = recorded_resident_limit(&verdict)}};
    limits_note_launch(kernel->function);
    runtime.is_in_kernel = true;
    runtime_submit((Work){WORK_LAUNCH, .stream = stream, .stack = facts.stack, .launch = &work});
    runtime.is_in_kernel = false;
    recognise_symbols(faults);
    free(bytes);
    return work.is_legal ? cudaSuccess : refusal_of(&verdict);
}
