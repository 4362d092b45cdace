/* Prints what the runtime answers to many calls, most of them with arguments at or beyond the edge
 * of what is allowed. Each group has a process of its own. The stand-in must print what a GPU does.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define LAUNCH(...) show(#__VA_ARGS__, (__VA_ARGS__, cudaPeekAtLastError()))

static void show(const char *what, cudaError_t error)
{
    printf("%s: %s\n", what, cudaGetErrorString(error));
    cudaGetLastError();
}

__constant__ float weights[100];
__device__ int cell[4];

__global__ void weigh(float *out)
{
    extern __shared__ float shared[];
    shared[threadIdx.x] = weights[threadIdx.x];
    __syncthreads();
    *out = shared[0];
}

__global__ void store(char *to, int value)
{
    *to = value;
}

__global__ void take(void **slot, size_t size)
{
    *slot = malloc(size);
}

__global__ void say(void)
{
    printf("%s", "");
}

alignas(4096) static char host[1 << 16];
static char *device, *managed, *pinned;
static void *pointer;
static int number, other;
static unsigned flags;
static size_t size, total;
static cudaStream_t stream, second;
static cudaEvent_t event, later;
static cudaMemPool_t pool;
static cudaDeviceProp properties;
static cudaFuncAttributes attributes;
static cudaPointerAttributes place;
static const cudaMemcpyKind IN = cudaMemcpyHostToDevice, OUT = cudaMemcpyDeviceToHost;
static const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0},
                             absent = {cudaMemLocationTypeDevice, 63},
                             cpu = {cudaMemLocationTypeHost, 0}, nowhere = {};

static void devices(void)
{
    char bus[32];
    SHOW(cudaGetDeviceCount(NULL));
    SHOW(cudaGetDevice(NULL));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaInitDevice(63, 0, 0));
    SHOW(cudaInitDevice(0, 0, 0));
    SHOW(cudaInitDevice(0, 0, 8));
    SHOW(cudaInitDevice(0, 3, cudaInitDeviceFlagsAreValid));
    SHOW(cudaChooseDevice(&number, NULL));
    SHOW(cudaGetDeviceProperties(NULL, 0));
    SHOW(cudaGetDeviceProperties(&properties, -1));
    SHOW(cudaDeviceGetAttribute(NULL, cudaDevAttrWarpSize, 0));
    SHOW(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)0, 0));
    SHOW(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)999, 0));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 63));
    VALUE((cudaGetDeviceFlags(&flags), flags));
    SHOW(cudaSetDeviceFlags(3));
    SHOW(cudaSetDeviceFlags(7));
    SHOW(cudaSetDeviceFlags(0x100));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceLmemResizeToMax));
    VALUE((cudaGetDeviceFlags(&flags), flags));
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    SHOW(cudaGetDeviceFlags(NULL));
    SHOW(cudaSetValidDevices(&(number = 0), 1));
    SHOW(cudaSetValidDevices(&(number = 63), 1));
    SHOW(cudaSetValidDevices(NULL, 0));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
    VALUE(number);
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 63));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(63, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
    SHOW(cudaDeviceDisablePeerAccess(63));
    SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 63));
    SHOW(cudaDeviceGetPCIBusId(NULL, 32, 0));
    SHOW(cudaDeviceGetPCIBusId(bus, 0, 0));
    SHOW(cudaDeviceGetPCIBusId(bus, 4, 0));
    SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    VALUE(strlen(bus));
    SHOW(cudaDeviceGetByPCIBusId(&(number = 9), bus));
    VALUE(number);
    SHOW(cudaDeviceGetByPCIBusId(&number, "ffff:ff:1f.0"));
    SHOW(cudaDriverGetVersion(NULL));
    SHOW(cudaRuntimeGetVersion(NULL));
    cudaFuncCache cache;
    SHOW(cudaDeviceSetCacheConfig((cudaFuncCache)9));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    VALUE((cudaDeviceGetCacheConfig(&cache), cache));
    VALUE((cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, weigh, 128, 16384), number));
    SHOW(cudaDeviceGetCacheConfig(NULL));
    SHOW(cudaMemGetInfo(NULL, NULL));
    SHOW(cudaProfilerStart());
    SHOW(cudaProfilerStop());
}

static size_t limit(int which)
{
    size_t value = 0;
    cudaDeviceGetLimit(&value, (cudaLimit)which);
    return value;
}

static void limits(void)
{
    for (int which = 0; which < 6; which++)
        SHOW(cudaDeviceGetLimit(&(size = 0), (cudaLimit)which)), VALUE(size);
    SHOW(cudaDeviceGetLimit(&size, (cudaLimit)77));
    SHOW(cudaDeviceGetLimit(NULL, cudaLimitStackSize));
    SHOW(cudaDeviceSetLimit((cudaLimit)77, 4));
    for (size_t value : {0, 1, 1000, 4097, 600000})
        SHOW(cudaDeviceSetLimit(cudaLimitStackSize, value)), VALUE(limit(cudaLimitStackSize));
    for (size_t value : {0, 1000, 5000000, 33554433})
        SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, value)),
            VALUE(limit(cudaLimitMallocHeapSize));
    for (size_t value : {0, 1000, 5000001, 33554432})
        SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, value)),
            VALUE(limit(cudaLimitPrintfFifoSize));
    SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));
    SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
    VALUE(limit(cudaLimitDevRuntimePendingLaunchCount));
    SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
    store<<<1, 1>>>(device, 1);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
    take<<<1, 1>>>((void **)pinned, 64);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    VALUE(limit(cudaLimitMallocHeapSize));
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 8 << 20));
    say<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    pointer = *(void **)pinned;
    SHOW(cudaMemcpy(host, pointer, 4, OUT));
    SHOW(cudaMemcpy(pointer, host, 4, IN));
    SHOW(cudaMemcpy(device, pointer, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaFree(pointer));
    VALUE((cudaPointerGetAttributes(&place, pointer), place.type));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    SHOW(cudaDeviceReset());
    for (int which = 0; which < 3; which++)
        VALUE(limit(which));
    cudaFuncCache cache;
    VALUE((cudaDeviceGetCacheConfig(&cache), cache));
    VALUE((cudaGetDeviceFlags(&flags), flags));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

static void allocations(void)
{
    cudaPitchedPtr volume;
    SHOW(cudaMalloc((void **)NULL, 4));
    SHOW(cudaMalloc(&(pointer = host), (size_t)-4));
    VALUE(pointer == NULL);
    cudaMemGetInfo(&size, &total);
    SHOW(cudaMalloc(&pointer, total + (1 << 30)));
    SHOW(cudaMalloc(&pointer, total));
    SHOW(cudaMallocPitch(&pointer, &size, 1 << 20, total >> 19));
    SHOW(cudaMallocAsync(&pointer, (size_t)1 << 50, stream));
    SHOW(cudaMallocAsync(&(pointer = host), 0, stream));
    VALUE(pointer == NULL);
    SHOW(cudaMallocAsync((void **)NULL, 4, stream));
    SHOW(cudaMallocManaged(&pointer, 4, 0));
    SHOW(cudaMallocManaged(&pointer, 4, cudaMemAttachSingle));
    SHOW(cudaMallocManaged((void **)NULL, 4));
    SHOW(cudaMallocHost((void **)NULL, 4));
    SHOW(cudaMallocHost(&(pointer = host), 0));
    VALUE(pointer == NULL);
    SHOW(cudaMallocPitch(&pointer, NULL, 4, 4));
    SHOW(cudaMallocPitch(&pointer, &(size = 9), 0, 4));
    VALUE(size);
    SHOW(cudaMalloc3D(NULL, make_cudaExtent(4, 4, 4)));
    SHOW(cudaMalloc3D(&volume, make_cudaExtent(4, 4, 0)));
    VALUE(volume.ptr == NULL);
    SHOW(cudaHostAlloc(&pointer, 16, 0x100));
    SHOW(cudaHostAlloc(&pointer, 16, 8));
    for (unsigned given : {0, 1, 2, 7}) {
        cudaHostAlloc(&pointer, 16, given);
        SHOW(cudaHostGetFlags(&flags, (char *)pointer + 1)), VALUE(flags);
    }
    SHOW(cudaHostGetFlags(&flags, host));
    SHOW(cudaHostGetFlags(&flags, device));
    SHOW(cudaHostGetFlags(&flags, managed));
    SHOW(cudaHostGetFlags(NULL, pinned));
    SHOW(cudaHostGetDevicePointer(&pointer, managed, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, device, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, pinned, 1));
    SHOW(cudaHostGetDevicePointer(&pointer, pinned + 8, 0));
    SHOW(cudaFreeHost(NULL));
    SHOW(cudaFreeHost(host));
    SHOW(cudaFreeHost(managed));
    SHOW(cudaFreeHost(pinned + 8));
    SHOW(cudaFreeAsync(NULL, stream));
    SHOW(cudaFreeAsync(host, stream));
    SHOW(cudaFreeAsync(pinned, stream));
    SHOW(cudaFreeAsync(managed, stream));
    SHOW(cudaFreeAsync(device, stream));
    SHOW(cudaGetSymbolAddress(&pointer, cell));
    SHOW(cudaFree(pointer));
    SHOW(cudaGetSymbolAddress(&pointer, host));
    SHOW(cudaGetSymbolSize(&size, (const void *)store));
    SHOW(cudaPointerGetAttributes(NULL, pinned));
    SHOW(cudaPointerGetAttributes(&place, NULL));
    for (char *each : {host, pinned, managed}) {
        cudaPointerGetAttributes(&place, each + 1);
        VALUE(place.hostPointer == each + 1), VALUE(place.devicePointer == each + 1);
    }
}

static void registrations(void)
{
    SHOW(cudaHostRegister(NULL, 4096, 0));
    SHOW(cudaHostRegister(host, 0, 0));
    SHOW(cudaHostRegister(host, 4096, 0x100));
    SHOW(cudaHostRegister(device, 4096, 0));
    SHOW(cudaHostRegister(pinned, 4096, 0));
    SHOW(cudaHostRegister(managed, 4096, 0));
    SHOW(cudaHostUnregister(NULL));
    SHOW(cudaHostUnregister(pinned));
    SHOW(cudaHostUnregister(device));
    SHOW(cudaHostRegister(host + 8192, 4096, cudaHostRegisterPortable));
    SHOW(cudaHostGetFlags(&flags, host + 8192)), VALUE(flags);
    SHOW(cudaHostRegister(host + 4096, 12288, 0));
    SHOW(cudaHostRegister(host + 4096, 4097, 0));
    SHOW(cudaHostRegister(host + 12000, 4096, 0));
    SHOW(cudaHostUnregister(host + 4096));
    SHOW(cudaHostUnregister(host + 8192 + 64));
    SHOW(cudaMemcpy(device, host + 8192, 16384, IN));
    SHOW(cudaMemcpy(device, host + 4096, 16384, IN));
    SHOW(cudaMemcpy(host + 8192, device, 16384, OUT));
    SHOW(cudaMemset(host + 8192, 0, 64));
    SHOW(cudaFreeHost(host + 8192));
    SHOW(cudaFree(host + 8192));
    SHOW(cudaHostUnregister(host + 8192));
    SHOW(cudaHostRegister(host + 20000, 100, 0));
    SHOW(cudaHostRegister(host + 20100, 100, 0));
    SHOW(cudaMemcpy(device, host + 20000, 200, IN));
    SHOW(cudaMemcpy(device, host + 20100, 104, IN));
}

static cudaError_t box(cudaPitchedPtr to, cudaPos at, size_t pitch, size_t rows, cudaExtent extent)
{
    cudaMemcpy3DParms copy = {};
    copy.dstPtr = to;
    copy.dstPos = at;
    copy.srcPtr = make_cudaPitchedPtr(host, pitch, 64, rows);
    copy.extent = extent;
    copy.kind = IN;
    return cudaMemcpy3D(&copy);
}

static void copies(void)
{
    cudaPitchedPtr volume;
    cudaMalloc3D(&volume, make_cudaExtent(64, 4, 4));
    SHOW(cudaMemcpy(host, host + 64, 0, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy(device, NULL, 4, IN));
    SHOW(cudaMemcpy(device, host, (size_t)-4, IN));
    SHOW(cudaMemcpy(managed, host, 4, OUT));
    SHOW(cudaMemcpy(host, managed, 4, IN));
    SHOW(cudaMemcpy(managed, host, 16385, IN));
    SHOW(cudaMemcpy(host, host + 64, 4, cudaMemcpyDefault));
    SHOW(cudaMemcpyAsync(device, host, 4, (cudaMemcpyKind)9, stream));
    SHOW(cudaMemcpyAsync(device, host, 16385, IN, stream));
    SHOW(cudaMemcpyAsync(host, device, 4, IN, stream));
    SHOW(cudaMemcpyPeer(device, 0, device + 64, 0, 4));
    SHOW(cudaMemcpyPeer(device, 0, device + 64, 63, 4));
    SHOW(cudaMemcpyPeer(device, 0, device + 64, 63, 0));
    SHOW(cudaMemcpy2D(device, 0, host, 0, 64, 1, IN));
    SHOW(cudaMemcpy2D(device, 0, host, 0, 64, 2, IN));
    SHOW(cudaMemcpy2D(device, 64, host, 0, 64, 2, IN));
    SHOW(cudaMemcpy2D(device, 16, host, 16, 64, 1, IN));
    SHOW(cudaMemcpy2D(device, 64, host, 16, 64, 1, IN));
    SHOW(cudaMemcpy2D(device, 16, host, 16, 64, 0, IN));
    SHOW(cudaMemcpy2D(device, (size_t)1 << 32, host, 64, 64, 1, IN));
    SHOW(cudaMemcpy2D(device, 64, host, 64, 64, 2, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy2D(device, 64, host, 64, 64, 2, OUT));
    SHOW(cudaMemcpy2D(device, 8192, host, 64, 64, 3, IN));
    SHOW(cudaMemcpy2D(device, 16000, host, 64, 64, 2, IN));
    SHOW(cudaMemcpy3D(NULL));
    SHOW(box(volume, {0, 0, 0}, 64, 8, {64, 4, 4}));
    SHOW(box(volume, {0, 0, 0}, 64, 8, {64, 6, 2}));
    SHOW(box(volume, {0, 0, 0}, 64, 8, {64, 6, 1}));
    SHOW(box(volume, {0, 2, 0}, 64, 8, {64, 4, 2}));
    SHOW(box(volume, {0, 2, 0}, 64, 8, {64, 4, 1}));
    SHOW(box(volume, {480, 0, 0}, 64, 8, {64, 2, 2}));
    SHOW(box(volume, {480, 0, 0}, 64, 8, {64, 1, 1}));
    SHOW(box(volume, {0, 0, 3}, 64, 8, {64, 4, 2}));
    SHOW(box(volume, {0, 0, 0}, 64, 2, {64, 4, 2}));
    SHOW(box(volume, {0, 0, 0}, 64, 0, {64, 4, 2}));
    SHOW(box(volume, {0, 0, 0}, 64, 0, {64, 4, 1}));
    SHOW(box(volume, {0, 0, 0}, 64, 8, {128, 4, 2}));
    SHOW(box(volume, {0, 0, 0}, 64, 8, {128, 1, 1}));
    SHOW(box(volume, {0, 0, 0}, 0, 0, {128, 1, 1}));
    SHOW(box(volume, {0, 0, 0}, 64, 8, {128, 1, 2}));
    SHOW(box(volume, {0, 0, 0}, 64, 8, {128, 4, 0}));
    SHOW(box({}, {0, 0, 0}, 64, 8, {64, 4, 2}));
    SHOW(cudaMemset(NULL, 0, 0));
    SHOW(cudaMemset(managed, 0, 16385));
    SHOW(cudaMemsetAsync(host, 0, 4, stream));
    SHOW(cudaMemset2D(device, 16, 0, 64, 1));
    SHOW(cudaMemset2D(device, 0, 0, 64, 2));
    SHOW(cudaMemset2D(device, 16, 0, 64, 0));
    SHOW(cudaMemset3D(volume, 0, {64, 6, 2}));
    SHOW(cudaMemset3D(volume, 0, {64, 6, 1}));
    SHOW(cudaMemset3D(volume, 0, {64, 4, 5}));
    SHOW(cudaMemset3D(volume, 0, {600, 2, 2}));
    SHOW(cudaMemset3D(volume, 0, {600, 1, 2}));
    SHOW(cudaMemcpyToSymbol(cell, host, 0, 64));
    SHOW(cudaMemcpyToSymbol(cell, host, 0, 0, OUT));
    SHOW(cudaMemcpyToSymbol(host, host, 0));
    SHOW(cudaMemcpyToSymbol(cell, host, 4, 16));
    SHOW(cudaMemcpyToSymbol(cell, host, 4, (size_t)1 << 40));
    SHOW(cudaMemcpyToSymbol(cell, NULL, 4));
    SHOW(cudaMemcpyToSymbol(cell, device, 4));
    SHOW(cudaMemcpyToSymbol(cell, host, 4, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyFromSymbol(host, cell, 4, 0, (cudaMemcpyKind)9));
    SHOW(cudaMemcpyFromSymbolAsync(host, cell, 20, 0, OUT, stream));
    SHOW(cudaDeviceSynchronize());
}

static int range(cudaMemRangeAttribute attribute, size_t start, size_t count)
{
    int value = 99;
    cudaMemRangeGetAttribute(&value, 4, attribute, managed + start, count);
    return value;
}

static void hints(void)
{
    for (char *each : {managed, device, pinned, host, (char *)NULL}) {
        SHOW(cudaMemRangeGetAttribute(&number, 4, cudaMemRangeAttributeReadMostly, each, 64));
        SHOW(cudaMemAdvise(each, 64, cudaMemAdviseUnsetReadMostly, gpu));
        SHOW(cudaStreamAttachMemAsync(stream, each, 0, cudaMemAttachGlobal));
    }
    VALUE(range(cudaMemRangeAttributeReadMostly, 0, 16384));
    VALUE(range(cudaMemRangeAttributePreferredLocation, 0, 16384));
    VALUE(range(cudaMemRangeAttributeAccessedBy, 0, 16384));
    VALUE(range(cudaMemRangeAttributeLastPrefetchLocation, 0, 16384));
    for (char *each : {managed, device, pinned, host, (char *)NULL})
        SHOW(cudaMemPrefetchAsync(each, 16384, gpu, 0, stream));
    VALUE(range(cudaMemRangeAttributeLastPrefetchLocation, 0, 16384));
    SHOW(cudaMemPrefetchAsync(managed, 0, gpu, 0, 0));
    SHOW(cudaMemPrefetchAsync(managed, 16385, gpu, 0, 0));
    SHOW(cudaMemPrefetchAsync(managed + 100, 100, cpu, 0, 0));
    VALUE(range(cudaMemRangeAttributeLastPrefetchLocation, 0, 4096));
    VALUE(range(cudaMemRangeAttributeLastPrefetchLocation, 0, 16384));
    SHOW(cudaMemPrefetchAsync(managed, 64, absent, 0, 0));
    SHOW(cudaMemPrefetchAsync(managed, 64, nowhere, 0, 0));
    SHOW(cudaMemPrefetchAsync(managed, 64, gpu, 1, 0));
    SHOW(cudaMemAdvise(managed, 0, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaMemAdvise(managed, 16385, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaMemAdvise(managed, 64, (cudaMemoryAdvise)0, gpu));
    SHOW(cudaMemAdvise(managed, 64, (cudaMemoryAdvise)7, gpu));
    for (int advice = 6; advice > 0; advice--)
        for (cudaMemLocation location : {absent, nowhere, cpu, gpu})
            SHOW(cudaMemAdvise(managed, 8000, (cudaMemoryAdvise)advice, location));
    for (size_t count : {8192, 16384}) {
        VALUE(range(cudaMemRangeAttributeReadMostly, 0, count));
        VALUE(range(cudaMemRangeAttributePreferredLocation, 0, count));
        VALUE(range(cudaMemRangeAttributeAccessedBy, 0, count));
        VALUE(range(cudaMemRangeAttributePreferredLocationType, 0, count));
        VALUE(range(cudaMemRangeAttributePreferredLocationId, 0, count));
        VALUE(range(cudaMemRangeAttributeLastPrefetchLocationType, 0, count));
    }
    SHOW(cudaMemRangeGetAttribute(host, 8, cudaMemRangeAttributeReadMostly, managed, 64));
    SHOW(cudaMemRangeGetAttribute(host, 4, (cudaMemRangeAttribute)99, managed, 64));
    SHOW(cudaMemRangeGetAttribute(host, 12, cudaMemRangeAttributeAccessedBy, managed, 64));
    for (int i = 0; i < 3; i++)
        VALUE(((int *)host)[i]);
    SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachSingle));
    SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachHost));
    SHOW(cudaStreamAttachMemAsync(cudaStreamPerThread, managed, 0, cudaMemAttachSingle));
    SHOW(cudaStreamAttachMemAsync(stream, managed, 64, cudaMemAttachSingle));
    SHOW(cudaStreamAttachMemAsync(stream, managed + 64, 0, cudaMemAttachSingle));
    SHOW(cudaStreamAttachMemAsync(stream, managed, 16384, cudaMemAttachSingle));
    SHOW(cudaDeviceSynchronize());
}

static long long of_pool(cudaMemPoolAttr attribute)
{
    unsigned long long value = 0;
    return cudaMemPoolGetAttribute(pool, attribute, &value) ? -1 : (long long)value;
}

static void pools(void)
{
    cudaMemPoolProps wanted = {};
    cudaMemPool_t own, current;
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 63));
    SHOW(cudaDeviceGetMemPool(&pool, 63));
    SHOW(cudaDeviceGetDefaultMemPool(NULL, 0));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaMemPoolDestroy(NULL));
    for (int attribute = 0; attribute < 10; attribute++)
        VALUE(of_pool((cudaMemPoolAttr)attribute));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(size = 1 << 30)));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &(size = 0)));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &(size = 1)));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &(number = 0)));
    SHOW(cudaMallocAsync(&pointer, 1000, stream));
    SHOW(cudaStreamSynchronize(stream));
    for (int attribute = 1; attribute < 9; attribute++)
        VALUE(of_pool((cudaMemPoolAttr)attribute));
    SHOW(cudaFreeAsync(pointer, stream));
    SHOW(cudaStreamSynchronize(stream));
    for (int attribute = 5; attribute < 9; attribute++)
        VALUE(of_pool((cudaMemPoolAttr)attribute));
    SHOW(cudaMemPoolTrimTo(pool, 0));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &(size = 0)));
    for (int attribute = 5; attribute < 9; attribute++)
        VALUE(of_pool((cudaMemPoolAttr)attribute));
    SHOW(cudaMemPoolTrimTo(NULL, 0));
    SHOW(cudaMemPoolCreate(&own, NULL));
    SHOW(cudaMemPoolCreate(&own, &wanted));
    wanted.allocType = cudaMemAllocationTypePinned;
    SHOW(cudaMemPoolCreate(&own, &wanted));
    wanted.location = absent;
    SHOW(cudaMemPoolCreate(&own, &wanted));
    wanted.location = gpu;
    SHOW(cudaMemPoolCreate(&own, &wanted));
    VALUE(own == pool);
    SHOW(cudaMallocFromPoolAsync(&pointer, 64, NULL, stream));
    SHOW(cudaMallocFromPoolAsync(&pointer, 64, own, stream));
    VALUE(of_pool(cudaMemPoolAttrUsedMemCurrent));
    SHOW(cudaFree(pointer));
    SHOW(cudaDeviceSetMemPool(63, own));
    SHOW(cudaDeviceSetMemPool(0, NULL));
    SHOW(cudaDeviceSetMemPool(0, own));
    VALUE((cudaDeviceGetMemPool(&current, 0), current == own));
    SHOW(cudaMemPoolDestroy(own));
    VALUE((cudaDeviceGetMemPool(&current, 0), current == pool));
}

static void nothing(void *)
{
}

static void streams(void)
{
    unsigned long long ids[2];
    float time;
    cudaStreamAttrValue value = {};
    cudaStreamCaptureStatus capture;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    SHOW(cudaStreamCreate(NULL));
    SHOW(cudaStreamCreateWithFlags(&second, 2));
    SHOW(cudaStreamCreateWithPriority(&second, cudaStreamNonBlocking, -99));
    VALUE((cudaStreamGetPriority(second, &number), number));
    VALUE((cudaStreamGetFlags(second, &flags), flags));
    VALUE((cudaStreamGetFlags(cudaStreamPerThread, &flags), flags));
    SHOW(cudaStreamGetFlags(second, NULL));
    SHOW(cudaStreamGetPriority(0, NULL));
    SHOW(cudaDeviceGetStreamPriorityRange(&number, &other)), VALUE(number), VALUE(other);
    SHOW(cudaDeviceGetStreamPriorityRange(NULL, NULL));
    SHOW(cudaStreamGetId(stream, &ids[0]));
    VALUE((cudaStreamGetId(second, &ids[1]), ids[0] == ids[1]));
    VALUE((cudaStreamGetId(0, &ids[0]), cudaStreamGetId(cudaStreamLegacy, &ids[1]),
           ids[0] == ids[1]));
    SHOW(cudaStreamGetId(stream, NULL));
    SHOW(cudaStreamGetDevice(stream, &(number = 9))), VALUE(number);
    SHOW(cudaStreamGetAttribute(second, cudaStreamAttributePriority, &value));
    VALUE(value.priority);
    SHOW(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    VALUE(value.syncPolicy);
    value.syncPolicy = cudaSyncPolicyYield;
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    SHOW(cudaStreamCopyAttributes(second, stream));
    SHOW(cudaStreamGetAttribute(second, cudaStreamAttributeSynchronizationPolicy, &value));
    VALUE(value.syncPolicy);
    SHOW(cudaStreamSetAttribute(stream, (cudaStreamAttrID)99, &value));
    SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, &value));
    SHOW(cudaStreamIsCapturing(stream, NULL));
    SHOW(cudaStreamGetCaptureInfo(stream, &capture)), VALUE(capture);
    SHOW(cudaThreadExchangeStreamCaptureMode(&mode)), VALUE(mode);
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamDestroy(cudaStreamLegacy));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
    SHOW(cudaLaunchHostFunc(stream, NULL, NULL));
    SHOW(cudaLaunchHostFunc(stream, nothing, NULL));
    SHOW(cudaStreamAddCallback(stream, NULL, NULL, 0));
    SHOW(cudaEventCreate(NULL));
    SHOW(cudaEventCreateWithFlags(&later, 8));
    SHOW(cudaEventCreateWithFlags(&later, cudaEventInterprocess));
    SHOW(cudaEventCreateWithFlags(&later, cudaEventBlockingSync));
    SHOW(cudaStreamWaitEvent(stream, event, 8));
    SHOW(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    SHOW(cudaStreamWaitEvent(stream, NULL, 0));
    SHOW(cudaStreamWaitEvent(stream, event, 0));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventRecordWithFlags(event, stream, 8));
    SHOW(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
    SHOW(cudaEventRecord(event, stream));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventElapsedTime(&time, event, later));
    SHOW(cudaEventElapsedTime(NULL, event, event));
    SHOW(cudaEventElapsedTime(&time, event, NULL));
    SHOW(cudaEventQuery(NULL));
    SHOW(cudaEventSynchronize(NULL));
    SHOW(cudaEventDestroy(NULL));
}

static int blocks(size_t bytes)
{
    int count = -1;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, weigh, 128, bytes);
    return count;
}

static void functions(void)
{
    const char *name = "";
    const void *plain = (const void *)puts;
    SHOW(cudaFuncGetAttributes(NULL, weigh));
    SHOW(cudaFuncGetAttributes(&attributes, plain));
    SHOW(cudaFuncGetAttributes(&attributes, (const void *)NULL));
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, 0));
    SHOW(cudaFuncSetCacheConfig(plain, cudaFuncCachePreferL1));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, plain, 128, 0));
    SHOW(cudaFuncGetAttributes(&attributes, weigh));
    VALUE(attributes.constSizeBytes), VALUE(attributes.preferredShmemCarveout);
    VALUE((cudaFuncGetAttributes(&attributes, store), attributes.constSizeBytes));
    SHOW(cudaFuncGetName(&name, (const void *)store)), puts(name);
    SHOW(cudaFuncGetParamInfo((const void *)store, 1, &size, &total)), VALUE(size), VALUE(total);
    SHOW(cudaFuncGetParamInfo((const void *)store, 2, &size, &total));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(NULL, weigh, 128, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, weigh, -1, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, weigh, 128, 0, 1));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, weigh, 128, 0, 8));
    for (int count : {0, 1, 2, 5, 7, 8, 11, 16, 17})
        SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&(size = 0), weigh, count, 128)),
            VALUE(size);
    for (int cache = 4; cache >= 0; cache--)
        SHOW(cudaFuncSetCacheConfig(weigh, (cudaFuncCache)cache)), VALUE(blocks(16384)),
            VALUE(blocks(0));
    for (int percent : {-2, 0, 10, 25, 50, 100, 101, -1}) {
        SHOW(cudaFuncSetAttribute(weigh, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
        VALUE((cudaFuncGetAttributes(&attributes, weigh), attributes.preferredShmemCarveout));
        VALUE(blocks(16384)), VALUE(blocks(2048)), VALUE(blocks(0));
    }
    for (int attribute : {0, 3, 7, 10, 16, 99})
        SHOW(cudaFuncSetAttribute(weigh, (cudaFuncAttribute)attribute, 1));
    SHOW(cudaFuncSetAttribute(weigh, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    SHOW(cudaFuncSetAttribute(weigh, cudaFuncAttributeClusterSchedulingPolicyPreference, 9));
    SHOW(cudaFuncSetAttribute(weigh, cudaFuncAttributeRequiredClusterWidth, -1));
    cudaLaunchAttribute attribute = {};
    const cudaLaunchConfig_t launch = {1, 1, 0, 0, &attribute, 1};
    SHOW(cudaLaunchKernelEx(&launch, store, device, 1));
    attribute.id = (cudaLaunchAttributeID)99;
    SHOW(cudaLaunchKernelEx(&launch, store, device, 1));
    attribute.id = cudaLaunchAttributeClusterDimension;
    SHOW(cudaLaunchKernelEx(&launch, store, device, 1));
    attribute.val.clusterDim.x = 1;
    SHOW(cudaLaunchKernelEx(&launch, store, device, 1));
    SHOW(cudaLaunchKernel((const void *)NULL, 1, 1, NULL, 0, 0));
    SHOW(cudaFuncSetAttribute(store, cudaFuncAttributeRequiredClusterWidth, 2));
    SHOW(cudaFuncSetAttribute(store, cudaFuncAttributeRequiredClusterHeight, 1));
    SHOW(cudaFuncSetAttribute(store, cudaFuncAttributeRequiredClusterDepth, 1));
    VALUE((cudaFuncGetAttributes(&attributes, store), attributes.requiredClusterWidth));
    LAUNCH(store<<<3, 1>>>(device, 1));
    SHOW(cudaDeviceSynchronize());
}

static void each_kind_of_call(void)
{
    cudaFuncCache cache;
    cudaStreamCaptureStatus capture;
    SHOW(cudaGetDeviceCount(&number));
    SHOW(cudaGetDevice(&number));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    SHOW(cudaRuntimeGetVersion(&number));
    SHOW(cudaDeviceGetPCIBusId(host, 32, 0));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceFlags(&flags));
    SHOW(cudaSetDeviceFlags(0));
    SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    SHOW(cudaDeviceGetCacheConfig(&cache));
    SHOW(cudaDeviceGetStreamPriorityRange(&number, &other));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemGetInfo(&size, &total));
    SHOW(cudaPointerGetAttributes(&place, host));
    SHOW(cudaGetSymbolAddress(&pointer, cell));
    SHOW(cudaFuncGetAttributes(&attributes, store));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, store, 128, 0));
    SHOW(cudaMalloc(&pointer, 4));
    SHOW(cudaMallocHost(&pointer, 4));
    SHOW(cudaFree(NULL));
    SHOW(cudaMemcpyAsync(host, host + 64, 4, cudaMemcpyDefault));
    SHOW(cudaStreamCreate(&second));
    SHOW(cudaStreamGetFlags(0, &flags));
    SHOW(cudaStreamIsCapturing(0, &capture));
    SHOW(cudaEventCreate(&later));
    LAUNCH(say<<<1, 1>>>());
    SHOW(cudaDeviceSynchronize());
}

static void after_a_fault(void)
{
    store<<<1, 1>>>(NULL, 1);
    SHOW(cudaMemcpyAsync(host, device, 4, OUT));
    SHOW(cudaPeekAtLastError());
    each_kind_of_call();
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventQuery(event));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaDeviceReset());
    each_kind_of_call();
}

static void in_a_child(void)
{
    if (fork() == 0) {
        each_kind_of_call();
        _exit(0);
    }
    wait(NULL);
}

static void in_a_host_function(void)
{
    cudaLaunchHostFunc(
        stream, [](void *) { each_kind_of_call(); }, NULL);
    SHOW(cudaStreamSynchronize(stream));
}

/* A clock's rate is made up in a simulation, so this only has to last longer than a call. */
__global__ void spin(long long cycles)
{
    for (const long long start = clock64(); clock64() - start < cycles;)
        ;
}

__device__ __noinline__ void *take_in_a_call(size_t size)
{
    return malloc(size);
}

__global__ void take_indirectly(void **slot, bool does)
{
    if (does)
        *slot = take_in_a_call(64);
}

static void everyday_mistakes(void)
{
    float time;
    int local[4] = {};
    char *rows;
    cudaEventCreate(&later);
    spin<<<1, 1>>>(1);
    cudaEventRecord(event);
    spin<<<1, 1>>>(2000000);
    cudaEventRecord(later);
    SHOW(cudaEventElapsedTime(&time, event, later));
    SHOW(cudaEventSynchronize(later));
    SHOW(cudaEventElapsedTime(&time, later, event)), VALUE(time < 0);
    SHOW(cudaMemcpy(&device, local, 8, IN));
    SHOW(cudaMemcpy(local, cell, 16, OUT));
    SHOW(cudaMemcpy(cell, local, 16, IN));
    SHOW(cudaMemset(cell, 0, 16));
    SHOW(cudaMemcpyToSymbol("cell", local, 16));
    SHOW(cudaMemcpyToSymbol(&cell[1], local, 4));
    SHOW(cudaMemcpyToSymbol((const void *)device, local, 4));
    SHOW(cudaMemcpyToSymbol((const void *)managed, local, 4));
    SHOW(cudaMemcpyFromSymbol(device, cell, 16));
    SHOW(cudaMemcpyFromSymbol(pinned, cell, 16, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyFromSymbol(local, cell, 16, 0, cudaMemcpyDefault));
    SHOW(cudaMemcpyToSymbol(cell, local, 16, 0, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(device, device + 4, 64, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(device + 16384, host, 1, IN));
    SHOW(cudaMemcpy(managed, pinned, 64, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(pinned, managed, 64, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyPeer(host, 0, device, 0, 4));
    SHOW(cudaMallocPitch(&rows, &size, 100, 10));
    SHOW(cudaMemcpy2D(rows, size, host, 100, 100, 11, IN));
    SHOW(cudaMemcpy2D(rows, 100, host, size, 100, 10, IN));
    SHOW(cudaMemcpy2D(rows + 450, size, host, 100, 100, 9, IN));
    SHOW(cudaMemcpy2DAsync(host, 25, rows, size, 100, 10, OUT, stream));
    SHOW(cudaMemset2DAsync(rows, size, 0, 100, 11, stream));
    SHOW(cudaMemset(rows, 0, size * 10));
    SHOW(cudaMemset(device + 1, 256, 3));
    SHOW(cudaFree(rows));
    SHOW(cudaMemset(rows, 0, 4));
    SHOW(cudaFree(&rows));
    SHOW(cudaFree(managed + 4));
    SHOW(cudaMallocAsync(&rows, 100, stream));
    SHOW(cudaMemsetAsync(rows, 0, 101, stream));
    SHOW(cudaFreeHost(rows));
    SHOW(cudaFreeAsync(rows + 4, stream));
    SHOW(cudaFreeAsync(rows, 0));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaFreeAsync(rows, stream));
    SHOW(cudaHostRegister(local, sizeof local, cudaHostRegisterMapped));
    SHOW(cudaHostGetDevicePointer(&pointer, local, 0)), VALUE(pointer == local);
    VALUE((cudaPointerGetAttributes(&place, local), place.type));
    SHOW(cudaHostUnregister(local));
    SHOW(cudaHostUnregister(local));
    SHOW(cudaHostGetDevicePointer((void **)NULL, pinned, 0));
    SHOW(cudaOccupancyMaxPotentialBlockSize(&number, &other, weigh, 40000, 0)), VALUE(other);
    SHOW(cudaOccupancyMaxPotentialBlockSize(&number, &other, weigh, 60000, 0)), VALUE(other);
    SHOW(cudaOccupancyMaxPotentialBlockSize(&number, &other, store, 0, 100)), VALUE(other);
    SHOW(cudaFuncSetAttribute(weigh, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    VALUE(blocks(100000)), VALUE(blocks(100001));
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, weigh, 3, 128)), VALUE(size);
    take_indirectly<<<1, 1>>>((void **)pinned, false);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    SHOW(cudaDeviceReset());
    SHOW(cudaFree(device));
    SHOW(cudaMemcpy(host, device, 4, OUT));
    SHOW(cudaFreeHost(pinned));
}

/* This object is made before the runtime starts, and so destroyed after it has ended. */
static struct Late {
    bool calls;
    ~Late()
    {
        if (calls)
            each_kind_of_call();
    }
} late;

static void at_exit(void)
{
    late.calls = true;
    atexit([] { SHOW(cudaFree(device)); });
}

int main(void)
{
#define GROUP(function)                                                                            \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } groups[] = {GROUP(devices),
                  GROUP(limits),
                  GROUP(allocations),
                  GROUP(registrations),
                  GROUP(copies),
                  GROUP(hints),
                  GROUP(pools),
                  GROUP(streams),
                  GROUP(functions),
                  GROUP(after_a_fault),
                  GROUP(in_a_child),
                  GROUP(in_a_host_function),
                  GROUP(everyday_mistakes),
                  GROUP(at_exit)};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (const auto &group : groups) {
        printf("== %s\n", group.name);
        if (fork() == 0) {
            alarm(20);
            cudaMalloc(&device, 16384);
            cudaMemset(device, 0, 16384);
            cudaMallocManaged(&managed, 16384);
            cudaMallocHost(&pinned, 16384);
            cudaStreamCreate(&stream);
            cudaEventCreate(&event);
            group.run();
            exit(0);
        }
        if (wait(&number) < 0 || number)
            printf("The group ended early.\n");
    }
}
