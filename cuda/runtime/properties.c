/*
 * The device's properties and attributes. Its limits are the target's. What cuwhy's tables do not
 * hold, such as clock rates, is made up. The sizes of textures are those of recent GPUs, so
 * that a program goes on to use one and is told that they are not supported.
 */
#include "runtime.h"

enum { MADE_UP_CLOCK_KHZ = 1000000, MADE_UP_BUS_BITS = 256, MADE_UP_CACHE_BYTES = 4 << 20 };

static bool is_one_of(int cc, const int *list)
{
    while (*list && *list != cc)
        list++;
    return *list != 0;
}

static int single_to_double_ratio(int cc)
{
    return is_one_of(cc, (const int[]){20, 60, 70, 80, 90, 100, 0}) ? 2
           : cc == 35 || cc == 37                                   ? 3
           : cc < 80                                                ? 32
                                                                    : 64;
}

static struct cudaDeviceProp properties(void)
{
    const Limits *limits = &runtime.gpu.limits;
    struct cudaDeviceProp device = {
        .totalGlobalMem = runtime_memory_size(),
        .sharedMemPerBlock = (size_t)limits->smem_per_block,
        .regsPerBlock = (int)limits->regs_per_block,
        .warpSize = WARP_SIZE,
        .memPitch = INT32_MAX,
        .maxThreadsPerBlock = (int)limits->max_threads_per_block,
        .totalConstMem = 1 << 16,
        .major = limits->cc / 10,
        .minor = limits->cc % 10,
        .textureAlignment = 512,
        .texturePitchAlignment = 32,
        .surfaceAlignment = 512,
        .maxTexture1D = 131072,
        .maxTexture2D = {131072, 65536},
        .maxTexture3D = {16384, 16384, 16384},
        .maxTexture1DLayered = {32768, 2048},
        .maxTexture2DLayered = {32768, 32768, 2048},
        .integrated = is_one_of(limits->cc, (const int[]){32, 53, 62, 72, 87, 110, 121, 0}),
        .pciBusID = 1,
        .persistingL2CacheMaxSize = limits->cc >= 80 ? MADE_UP_CACHE_BYTES / 8 * 5 : 0,
        .accessPolicyMaxWindowSize = limits->cc >= 80 ? 128 << 20 : 0,
        .unifiedFunctionPointers = limits->cc >= 90,
        .multiProcessorCount = runtime_sm_count(),
        .canMapHostMemory = true,
        .concurrentKernels = true,
        .asyncEngineCount = 2,
        .unifiedAddressing = true,
        .memoryBusWidth = MADE_UP_BUS_BITS,
        .l2CacheSize = MADE_UP_CACHE_BYTES,
        .maxThreadsPerMultiProcessor = (int)limits->max_threads_per_sm,
        .streamPrioritiesSupported = true,
        .globalL1CacheSupported = true,
        .localL1CacheSupported = true,
        .sharedMemPerMultiprocessor = (size_t)limits->smem_per_sm,
        .regsPerMultiprocessor = (int)limits->regs_per_sm,
        .managedMemory = limits->cc >= 30,
        .concurrentManagedAccess = limits->cc >= 60,
        .computePreemptionSupported = limits->cc >= 60,
        .canUseHostPointerForRegisteredMem = true,
        .cooperativeLaunch = limits->cooperative > 0,
        .sharedMemPerBlockOptin = (size_t)limits->smem_per_block_optin,
        .maxBlocksPerMultiProcessor = (int)limits->max_blocks_per_sm,
        .reservedSharedMemPerBlock = (size_t)limits->smem_reserved_per_block,
        .hostRegisterSupported = true,
        .memoryPoolsSupported = true,
        .clusterLaunch = limits->max_cluster_portable > 0,
#if CUDART_VERSION < 13000
        .clockRate = MADE_UP_CLOCK_KHZ,
        .memoryClockRate = MADE_UP_CLOCK_KHZ,
        .deviceOverlap = true,
        .singleToDoublePrecisionPerfRatio = single_to_double_ratio(limits->cc),
#endif
    };
    util_copy(device.name, sizeof device.name, runtime.gpu.name);
    for (int axis = 0; axis < 3; axis++) {
        device.maxThreadsDim[axis] = (int)limits->max_block[axis];
        device.maxGridSize[axis] = (int)limits->max_grid[axis];
    }
    return device;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    runtime.recording->asked_about_gpu = true;
    return FACT(device ? cudaErrorInvalidDevice : RESULT(prop, properties()));
}

/* An attribute that is not listed is 0. */
static int attribute_value(enum cudaDeviceAttr attribute)
{
    const struct cudaDeviceProp device = properties();
    const int values[cudaDevAttrMax] = {
        [cudaDevAttrMaxThreadsPerBlock] = device.maxThreadsPerBlock,
        [cudaDevAttrMaxBlockDimX] = device.maxThreadsDim[0],
        [cudaDevAttrMaxBlockDimY] = device.maxThreadsDim[1],
        [cudaDevAttrMaxBlockDimZ] = device.maxThreadsDim[2],
        [cudaDevAttrMaxGridDimX] = device.maxGridSize[0],
        [cudaDevAttrMaxGridDimY] = device.maxGridSize[1],
        [cudaDevAttrMaxGridDimZ] = device.maxGridSize[2],
        [cudaDevAttrMaxSharedMemoryPerBlock] = (int)device.sharedMemPerBlock,
        [cudaDevAttrTotalConstantMemory] = (int)device.totalConstMem,
        [cudaDevAttrWarpSize] = device.warpSize,
        [cudaDevAttrMaxPitch] = (int)device.memPitch,
        [cudaDevAttrMaxRegistersPerBlock] = device.regsPerBlock,
        [cudaDevAttrClockRate] = MADE_UP_CLOCK_KHZ,
        [cudaDevAttrMemoryClockRate] = MADE_UP_CLOCK_KHZ,
        [cudaDevAttrTextureAlignment] = (int)device.textureAlignment,
        [cudaDevAttrTexturePitchAlignment] = (int)device.texturePitchAlignment,
        [cudaDevAttrGpuOverlap] = true,
        [cudaDevAttrMultiProcessorCount] = device.multiProcessorCount,
        [cudaDevAttrCanMapHostMemory] = device.canMapHostMemory,
        [cudaDevAttrConcurrentKernels] = device.concurrentKernels,
        [cudaDevAttrGlobalMemoryBusWidth] = device.memoryBusWidth,
        [cudaDevAttrL2CacheSize] = device.l2CacheSize,
        [cudaDevAttrMaxThreadsPerMultiProcessor] = device.maxThreadsPerMultiProcessor,
        [cudaDevAttrAsyncEngineCount] = device.asyncEngineCount,
        [cudaDevAttrUnifiedAddressing] = device.unifiedAddressing,
        [cudaDevAttrComputeCapabilityMajor] = device.major,
        [cudaDevAttrComputeCapabilityMinor] = device.minor,
        [cudaDevAttrStreamPrioritiesSupported] = device.streamPrioritiesSupported,
        [cudaDevAttrGlobalL1CacheSupported] = device.globalL1CacheSupported,
        [cudaDevAttrLocalL1CacheSupported] = device.localL1CacheSupported,
        [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = (int)device.sharedMemPerMultiprocessor,
        [cudaDevAttrMaxRegistersPerMultiprocessor] = device.regsPerMultiprocessor,
        [cudaDevAttrManagedMemory] = device.managedMemory,
        [cudaDevAttrConcurrentManagedAccess] = device.concurrentManagedAccess,
        [cudaDevAttrComputePreemptionSupported] = device.computePreemptionSupported,
        [cudaDevAttrCanUseHostPointerForRegisteredMem] = device.canUseHostPointerForRegisteredMem,
        [cudaDevAttrCooperativeLaunch] = device.cooperativeLaunch,
        [cudaDevAttrMaxSharedMemoryPerBlockOptin] = (int)device.sharedMemPerBlockOptin,
        [cudaDevAttrHostRegisterSupported] = device.hostRegisterSupported,
        [cudaDevAttrMaxBlocksPerMultiprocessor] = device.maxBlocksPerMultiProcessor,
        [cudaDevAttrReservedSharedMemoryPerBlock] = (int)device.reservedSharedMemPerBlock,
        [cudaDevAttrMemoryPoolsSupported] = device.memoryPoolsSupported,
        [cudaDevAttrClusterLaunch] = device.clusterLaunch,
        [cudaDevAttrSurfaceAlignment] = (int)device.surfaceAlignment,
        [cudaDevAttrMaxTexture1DWidth] = device.maxTexture1D,
        [cudaDevAttrIntegrated] = device.integrated,
        [cudaDevAttrPciBusId] = device.pciBusID,
        [cudaDevAttrMaxPersistingL2CacheSize] = device.persistingL2CacheMaxSize,
        [cudaDevAttrMaxAccessPolicyWindowSize] = device.accessPolicyMaxWindowSize,
        [cudaDevAttrSingleToDoublePrecisionPerfRatio] =
            single_to_double_ratio(runtime.gpu.limits.cc),
        [cudaDevAttrMemSyncDomainCount] = device.major >= 9 ? 4 : 1,
        [cudaDevAttrMaxTexture2DWidth] = device.maxTexture2D[0],
        [cudaDevAttrMaxTexture2DHeight] = device.maxTexture2D[1],
        [cudaDevAttrMaxTexture3DWidth] = device.maxTexture3D[0],
        [cudaDevAttrMaxTexture3DHeight] = device.maxTexture3D[1],
        [cudaDevAttrMaxTexture3DDepth] = device.maxTexture3D[2],
        [cudaDevAttrMaxTexture1DLayeredWidth] = device.maxTexture1DLayered[0],
        [cudaDevAttrMaxTexture1DLayeredLayers] = device.maxTexture1DLayered[1],
        [cudaDevAttrMaxTexture2DLayeredWidth] = device.maxTexture2DLayered[0],
        [cudaDevAttrMaxTexture2DLayeredHeight] = device.maxTexture2DLayered[1],
        [cudaDevAttrMaxTexture2DLayeredLayers] = device.maxTexture2DLayered[2],
    };
    return values[attribute];
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    runtime.recording->asked_about_gpu = true;
    if (device)
        return QUERY(cudaErrorInvalidDevice);
    return QUERY(attr > 0 && attr < cudaDevAttrMax ? RESULT(value, attribute_value(attr))
                                                   : cudaErrorInvalidValue);
}
