/* The ways to launch a kernel: <<< >>>, which nvcc turns into three calls, and the runtime's own.
 */
#include "launch.h"

/* The arguments of one launch may themselves make another. */
static _Thread_local struct {
    LaunchCall calls[16];
    size_t count;
    StackId stack; /* of the one that was last taken */
} pending;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are NVIDIA's. */
EXPORTED unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t smem,
                                              cudaStream_t stream);
EXPORTED cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *smem,
                                                cudaStream_t *stream);
EXPORTED cudaError_t __cudaGetKernel(const void **kernel, const void *handle);
EXPORTED cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t smem, cudaStream_t stream);

/* This is called from the line of the launch itself. */
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t smem, cudaStream_t stream)
{
    runtime_enter(__func__);
    if (pending.count == COUNT_OF(pending.calls))
        runtime_refuse("launches that are nested so deeply in each other's arguments");
    pending.calls[pending.count++] =
        (LaunchCall){grid, block, .smem = smem, stream, .stack = stacks_record()};
    return runtime_leave(cudaSuccess);
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *smem, cudaStream_t *stream)
{
    if (pending.count == 0)
        return QUERY(cudaErrorMissingConfiguration);
    const LaunchCall *call = &pending.calls[--pending.count];
    *grid = call->grid;
    *block = call->block;
    *smem = call->smem;
    *stream = call->stream;
    pending.stack = call->stack;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *handle)
{
    return RESULT(kernel, handle);
}

static cudaError_t launch(const void *kernel, LaunchCall call, void **arguments)
{
    call.stack = pending.stack;
    pending.stack = 0;
    return launch_perform(kernel, &call, arguments);
}

STREAM_CALL(__cudaLaunchKernel, ptsz,
            (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t smem,
             cudaStream_t stream),
            launch(kernel, (LaunchCall){grid, block, .smem = smem, stream}, arguments))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr)
{
    return RESULT(kernelPtr, (cudaKernel_t)entryFuncAddr);
}
#endif

STREAM_CALL(cudaLaunchKernel, ptsz,
            (const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
             cudaStream_t stream),
            launch(func, (LaunchCall){gridDim, blockDim, .smem = sharedMem, stream}, args))

STREAM_CALL(
    cudaLaunchCooperativeKernel, ptsz,
    (const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
     cudaStream_t stream),
    launch(func, (LaunchCall){gridDim, blockDim, .smem = sharedMem, stream, .is_cooperative = true},
           args))

/* The other attributes change only a GPU's timing. */
static cudaError_t launch_configured(const cudaLaunchConfig_t *config, const void *func,
                                     void **args)
{
    enum { LAST_ATTRIBUTE = 31 }; /* with room for those of later toolkits */
    if (!config)
        return cudaErrorInvalidValue;
    LaunchCall call = {config->gridDim, config->blockDim, .smem = config->dynamicSmemBytes,
                       config->stream};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        if ((unsigned)config->attrs[i].id > LAST_ATTRIBUTE)
            return cudaErrorInvalidValue;
        if (config->attrs[i].id == cudaLaunchAttributeCooperative)
            call.is_cooperative = value->cooperative;
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            call.cluster = (dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
    }
    return launch(func, call, args);
}

STREAM_CALL(cudaLaunchKernelExC, ptsz,
            (const cudaLaunchConfig_t *config, const void *func, void **args),
            launch_configured(config, func, args))
