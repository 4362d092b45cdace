/* The one simulated device: choosing it, waiting for it and resetting it. */
#include "runtime.h"

#define MADE_UP_BUS_ID "0000:01:00.0"

static unsigned device_flags;

static cudaError_t check_device(int device)
{
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return FACT(RESULT(count, 1));
}

cudaError_t cudaGetDevice(int *device)
{
    return QUERY(RESULT(device, 0));
}

static cudaError_t open_device(int device)
{
    return runtime.sticky_error == cudaErrorDevicesUnavailable && device == 0
               ? runtime.sticky_error
               : check_device(device);
}

cudaError_t cudaSetDevice(int device)
{
    return QUERY(open_device(device));
}

static cudaError_t set_flags(int device, unsigned flags)
{
    const unsigned schedule = flags & cudaDeviceScheduleMask;
    if (flags & ~(unsigned)cudaDeviceMask || schedule & (schedule - 1))
        return cudaErrorInvalidValue;
    device_flags = device ? device_flags : flags;
    return open_device(device);
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    return QUERY(flags & cudaInitDeviceFlagsAreValid ? set_flags(device, deviceFlags)
                                                     : open_device(device));
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    return QUERY(prop ? RESULT(device, 0) : cudaErrorInvalidValue);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUDA declares it so. */
cudaError_t cudaSetValidDevices(int *device_arr, int len)
{
    return QUERY(len < 0 || len > 1 || (len && !device_arr) ? cudaErrorInvalidValue
                                                            : check_device(len ? *device_arr : 0));
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return QUERY(set_flags(0, flags));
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
    (void)flags;
    return QUERY(peerDevice ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice)
{
    return QUERY(peerDevice ? cudaErrorInvalidDevice : cudaErrorPeerAccessNotEnabled);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUDA declares it so. */
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attr, int srcDevice,
                                      int dstDevice)
{
    (void)value, (void)attr, (void)srcDevice, (void)dstDevice;
    return QUERY(cudaErrorInvalidDevice);
}

static cudaError_t write_bus_id(char *text, int room)
{
    if (!text || room <= 0)
        return cudaErrorInvalidValue;
    util_copy(text, (size_t)room, MADE_UP_BUS_ID);
    return (size_t)room < sizeof MADE_UP_BUS_ID ? cudaErrorInvalidValue : cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    runtime.recording->asked_about_gpu = true;
    return QUERY(device ? cudaErrorInvalidDevice : write_bus_id(pciBusId, len));
}

/* The domain and the function may be left out. */
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *pciBusId)
{
    return QUERY(!pciBusId                   ? cudaErrorInvalidValue
                 : strstr(pciBusId, "01:00") ? RESULT(device, 0)
                                             : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig)
{
    return CALL(RESULT(pCacheConfig, runtime.cache_config));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig)
{
    return CALL(cacheConfig <= cudaFuncCachePreferEqual
                    ? (runtime.cache_config = cacheConfig, cudaSuccess)
                    : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig)
{
    return CALL(RESULT(pConfig, cudaSharedMemBankSizeFourByte));
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    return FACT(RESULT(driverVersion, CUDART_VERSION));
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    return FACT(RESULT(runtimeVersion, CUDART_VERSION));
}

cudaError_t cudaDeviceSynchronize(void)
{
    return CALL(runtime_synchronise());
}

/* As on a GPU, the process gets no new context after a kernel's fault. */
static cudaError_t reset(void)
{
    if (runtime_synchronise())
        runtime.sticky_error = cudaErrorDevicesUnavailable;
    device_flags = 0;
    runtime.cache_config = cudaFuncCachePreferNone;
    device_reset(&runtime.device);
    limits_reset();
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
