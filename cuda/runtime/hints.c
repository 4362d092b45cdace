/* The calls that change only a GPU's timing or a profiler's view. They succeed and do nothing. */
#include "runtime.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

/* Defines a function, which CUDA's header may or may not declare. */
#define IGNORED(name, ...)                                                                         \
    EXPORTED cudaError_t name(__VA_ARGS__);                                                        \
    cudaError_t name(__VA_ARGS__)                                                                  \
    {                                                                                              \
        return CALL(cudaSuccess);                                                                  \
    }

/* Code that is built for per-thread default streams calls it by another name. */
#define ALSO_PER_THREAD(function, suffix) ALIAS_OF(function, suffix)
#define ALIAS_OF(function, suffix)                                                                 \
    EXPORTED extern __typeof__(function) function##_##suffix __attribute__((alias(#function)))

/* NOLINTBEGIN(readability-redundant-declaration) */
#if CUDART_VERSION >= 13000
IGNORED(cudaMemAdvise, const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
        struct cudaMemLocation location)
IGNORED(cudaMemPrefetchAsync, const void *devPtr, size_t count, struct cudaMemLocation location,
        unsigned flags, cudaStream_t stream)
#else
IGNORED(cudaMemAdvise, const void *devPtr, size_t count, enum cudaMemoryAdvise advice, int device)
IGNORED(cudaMemAdvise_v2, const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
        struct cudaMemLocation location)
IGNORED(cudaMemPrefetchAsync, const void *devPtr, size_t count, int dstDevice, cudaStream_t stream)
IGNORED(cudaMemPrefetchAsync_v2, const void *devPtr, size_t count, struct cudaMemLocation location,
        unsigned flags, cudaStream_t stream)
ALSO_PER_THREAD(cudaMemPrefetchAsync_v2, ptsz);
#endif
ALSO_PER_THREAD(cudaMemPrefetchAsync, ptsz);
IGNORED(cudaStreamAttachMemAsync, cudaStream_t stream, void *devPtr, size_t length, unsigned flags)
ALSO_PER_THREAD(cudaStreamAttachMemAsync, ptsz);
IGNORED(cudaStreamSetAttribute, cudaStream_t hStream, cudaStreamAttrID attr,
        const cudaStreamAttrValue *value)
ALSO_PER_THREAD(cudaStreamSetAttribute, ptsz);
IGNORED(cudaCtxResetPersistingL2Cache, void)
IGNORED(cudaDeviceSetCacheConfig, enum cudaFuncCache cacheConfig)
IGNORED(cudaDeviceSetSharedMemConfig, enum cudaSharedMemConfig config)
IGNORED(cudaDeviceSetMemPool, int device, cudaMemPool_t memPool)
IGNORED(cudaMemPoolSetAttribute, cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
IGNORED(cudaMemPoolTrimTo, cudaMemPool_t memPool, size_t minBytesToKeep)
IGNORED(cudaMemPoolDestroy, cudaMemPool_t memPool)
IGNORED(cudaProfilerStart, void)
IGNORED(cudaProfilerStop, void)
/* NOLINTEND(readability-redundant-declaration) */

/* All pools are one, which is only a name. */
static char pool;

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    return CALL(RESULT(memPool, (cudaMemPool_t)&pool));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device)
{
    return cudaDeviceGetDefaultMemPool(memPool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    return cudaDeviceGetDefaultMemPool(memPool, 0);
}
/* NOLINTEND(misc-unused-parameters) */
