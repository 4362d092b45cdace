/* The one simulated device: choosing it, waiting for it, resetting it, and its adjustable limits.
 */
#include "runtime.h"

static unsigned device_flags;

static cudaError_t check_device(int device)
{
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return QUERY(RESULT(count, 1));
}

cudaError_t cudaGetDevice(int *device)
{
    return QUERY(RESULT(device, 0));
}

cudaError_t cudaSetDevice(int device)
{
    return QUERY(check_device(device));
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    (void)deviceFlags, (void)flags;
    return QUERY(check_device(device));
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    (void)prop;
    return cudaGetDevice(device);
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return QUERY((device_flags = flags, cudaSuccess));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    return QUERY(RESULT(flags, device_flags | cudaDeviceMapHost));
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    return QUERY(device || peerDevice ? cudaErrorInvalidDevice : RESULT(canAccessPeer, 0));
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags)
{
    (void)peerDevice, (void)flags;
    return QUERY(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig)
{
    return CALL(RESULT(pCacheConfig, cudaFuncCachePreferNone));
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    return QUERY(RESULT(driverVersion, CUDART_VERSION));
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    return cudaDriverGetVersion(runtimeVersion);
}

cudaError_t cudaDeviceSynchronize(void)
{
    return CALL(runtime_synchronise());
}

/* As on a GPU, a kernel's fault outlasts even this. */
static cudaError_t reset(void)
{
    runtime_synchronise();
    device_reset(&runtime.device);
    registration_reset();
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    return QUERY(reset());
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize(void)
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void)
{
    return cudaDeviceReset();
}
#endif

/* Only the size of the heap has an effect. */
static uint64_t *place_of(enum cudaLimit limit)
{
    static uint64_t values[] = {[cudaLimitStackSize] = 1024,
                                [cudaLimitPrintfFifoSize] = 1 << 20,
                                [cudaLimitDevRuntimePendingLaunchCount] = 2048,
                                [cudaLimitMaxL2FetchGranularity] = 64,
                                [cudaLimitPersistingL2CacheSize] = 0};
    return limit == cudaLimitMallocHeapSize ? &runtime.device.memory.heap_limit
           : limit < COUNT_OF(values)       ? &values[limit]
                                            : NULL;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    return CALL(RESULT(place_of(limit), value));
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    return CALL(place_of(limit) ? RESULT(pValue, *place_of(limit)) : cudaErrorInvalidValue);
}
