/* The last generated kernel is kept, since people change the launch more often than the kernel. */
#include "function.h"

#include "driver.h"
#include "generate.h"
#include "kernels.h"

#include <stdlib.h>
#include <string.h>

static struct {
    Resources resources;
    CUlibrary library;
    CUkernel kernel; /* which the runtime takes in place of a kernel's address */
    char log[1024];
} generated;

static int device_attribute(enum cudaDeviceAttr attribute, const Trial *trial)
{
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, (int)trial->device);
    return value;
}

static CUresult generate(const Trial *trial, Outcome *outcome)
{
    if (generated.kernel && memcmp(&generated.resources, &trial->resources, sizeof(Resources)) == 0)
        return CUDA_SUCCESS;
    if (generated.library)
        driver.cuLibraryUnload(generated.library);
    memset(&generated, 0, sizeof generated);
    generated.resources = trial->resources;

    Text ptx = {0};
    generate_ptx(&ptx, &trial->resources,
                 device_attribute(cudaDevAttrComputeCapabilityMajor, trial) * 10 +
                     device_attribute(cudaDevAttrComputeCapabilityMinor, trial));
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *values[] = {generated.log, (void *)sizeof generated.log};
    CUkernel kernel = NULL;
    CUfunction loaded;
    CUresult result =
        driver.cuLibraryLoadData(&generated.library, ptx.data, options, values, 2, NULL, NULL, 0);
    result =
        result ? result : driver.cuLibraryGetKernel(&kernel, generated.library, GENERATED_NAME);
    result = result ? result : driver.cuKernelGetFunction(&loaded, kernel); /* loading is lazy */
    text_free(&ptx);
    if (result == CUDA_SUCCESS)
        generated.kernel = kernel;
    else
        util_copy(outcome->log, sizeof outcome->log, generated.log);
    return result;
}

/* Attributes outlive a launch, so each trial starts by putting the defaults back. */
static void set_attributes(const Function *function, const Trial *trial, Outcome *outcome)
{
    const int room = device_attribute(cudaDevAttrMaxSharedMemoryPerBlock, trial) -
                     (int)outcome->kernel.static_smem;
    cudaFuncSetAttribute(function->handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         room > 0 ? room : 0);
    if (device_attribute(cudaDevAttrClusterLaunch, trial))
        cudaFuncSetAttribute(function->handle, cudaFuncAttributeNonPortableClusterSizeAllowed,
                             (int)trial->nonportable);
    if (trial->has_optin)
        outcome->optin_error = cudaFuncSetAttribute(
            function->handle, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)trial->optin);
}

static void count_clusters(const Function *function, const Trial *trial, Outcome *outcome)
{
    Configuration configuration;
    int clusters = 0;
    function_configure(&configuration, trial, NULL);
    if (cudaOccupancyMaxActiveClusters(&clusters, function->handle, &configuration.config) == 0)
        outcome->resident_clusters = clusters;
}

bool function_load(Function *function, const Trial *trial, Outcome *outcome)
{
    static const Resources none;
    static char zeros[1 << 16]; /* more arguments than any compiler takes */
    *function = (Function){kernels_sample((Kernel)trial->kernel), NULL};
    if (memcmp(&trial->resources, &none, sizeof none) != 0) {
        outcome->error = generate(trial, outcome);
        if (outcome->error) {
            outcome->stage = STAGE_NOT_COMPILED;
            return false;
        }
        *function = (Function){generated.kernel, zeros};
    }
    struct cudaFuncAttributes attributes;
    outcome->error = cudaFuncGetAttributes(&attributes, function->handle);
    if (outcome->error) {
        outcome->stage = STAGE_UNUSABLE;
        return false;
    }
    outcome->loaded = true;
    outcome->kernel = (Resources){.regs = attributes.numRegs,
                                  .static_smem = (int64_t)attributes.sharedSizeBytes,
                                  .stack = (int64_t)attributes.localSizeBytes};
    set_attributes(function, trial, outcome);
    if (trial->coop && trial->clustered)
        count_clusters(function, trial, outcome);
    return true;
}

static dim3 dim3_of(const int64_t axes[3])
{
    return (dim3){(unsigned)axes[0], (unsigned)axes[1], (unsigned)axes[2]};
}

void function_configure(Configuration *configuration, const Trial *trial, cudaStream_t stream)
{
    cudaLaunchAttribute *next = configuration->attributes;
    memset(configuration, 0, sizeof *configuration);
    if (trial->clustered) {
        const dim3 cluster = dim3_of(trial->cluster);
        next->id = cudaLaunchAttributeClusterDimension;
        next->val.clusterDim.x = cluster.x;
        next->val.clusterDim.y = cluster.y;
        next++->val.clusterDim.z = cluster.z;
    }
    if (trial->coop) {
        next->id = cudaLaunchAttributeCooperative;
        next++->val.cooperative = 1;
    }
    configuration->config = (cudaLaunchConfig_t){
        .gridDim = dim3_of(trial->grid),
        .blockDim = dim3_of(trial->block),
        .dynamicSmemBytes = (size_t)trial->smem,
        .stream = stream,
        .attrs = configuration->attributes,
        .numAttrs = (unsigned)(next - configuration->attributes),
    };
}
