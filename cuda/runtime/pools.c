/* The pools of stream-ordered memory. All draw on the device's memory, and only keep accounts. */
#include "runtime.h"

/* One is never freed, so that a destroyed one can be told from a live one. */
struct CUmemPoolHandle_st {
    uint64_t values[cudaMemPoolAttrUsedMemHigh + 1]; /* by attribute */
    bool is_destroyed;
};

#define NEW_POOL                                                                                   \
    {                                                                                              \
        .values = {                                                                                \
            [cudaMemPoolReuseFollowEventDependencies] = true,                                      \
            [cudaMemPoolReuseAllowOpportunistic] = true,                                           \
            [cudaMemPoolReuseAllowInternalDependencies] = true                                     \
        }                                                                                          \
    }

static struct CUmemPoolHandle_st default_pool = NEW_POOL;
static cudaMemPool_t chosen;

bool pools_is_live(cudaMemPool_t pool)
{
    return pool && !pool->is_destroyed;
}

cudaMemPool_t pools_current(void)
{
    return pools_is_live(chosen) ? chosen : &default_pool;
}

/* A pool takes memory in large pieces, and keeps up to `kept` bytes that it does not use. */
static void reserve(cudaMemPool_t pool, uint64_t kept)
{
    enum { PIECE = 32 << 20 };
    uint64_t *values = pool->values;
    values[cudaMemPoolAttrReservedMemCurrent] = (uint64_t)number_round_up(
        number_max(values[cudaMemPoolAttrUsedMemCurrent],
                   number_min(kept, values[cudaMemPoolAttrReservedMemCurrent])),
        PIECE);
    for (int high = cudaMemPoolAttrReservedMemHigh; high <= cudaMemPoolAttrUsedMemHigh; high += 2)
        values[high] = (uint64_t)number_max(values[high], values[high - 1]);
}

void pools_count(cudaMemPool_t pool, int64_t bytes)
{
    pool->values[cudaMemPoolAttrUsedMemCurrent] += (uint64_t)bytes;
    reserve(pool, pool->values[cudaMemPoolAttrReleaseThreshold]);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep)
{
    return CALL(pools_is_live(memPool) ? (reserve(memPool, minBytesToKeep), cudaSuccess)
                                       : cudaErrorInvalidValue);
}

/* That of its value, or 0 if the arguments are wrong. */
static size_t attribute_size(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, const void *value)
{
    if (!pools_is_live(pool) || !value || !attribute || attribute >= COUNT_OF(pool->values))
        return 0;
    return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(uint64_t);
}

static cudaError_t get_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    const size_t size = attribute_size(pool, attribute, value);
    if (size)
        memcpy(value, &pool->values[attribute], size);
    return size ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    return CALL(get_attribute(memPool, attr, value));
}

/* Of the accounts, only the highest marks can be set, and only back to 0. */
static cudaError_t set_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                 const void *given)
{
    const size_t size = attribute_size(pool, attribute, given);
    uint64_t value = 0;
    if (size)
        memcpy(&value, given, size);
    const bool is_mark =
        attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
    if (!size || (is_mark ? value != 0 : attribute > cudaMemPoolAttrReleaseThreshold))
        return cudaErrorInvalidValue;
    pool->values[attribute] = value;
    reserve(pool, UINT64_MAX);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    return CALL(set_attribute(memPool, attr, value));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    return QUERY(device ? cudaErrorInvalidDevice : RESULT(memPool, &default_pool));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device)
{
    return QUERY(device ? cudaErrorInvalidValue : RESULT(memPool, pools_current()));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool)
{
    return QUERY(device || !pools_is_live(memPool) ? cudaErrorInvalidValue
                                                   : (chosen = memPool, cudaSuccess));
}

static cudaError_t create(cudaMemPool_t *pool, const struct cudaMemPoolProps *wanted)
{
    if (!pool || !wanted || !wanted->allocType || !wanted->location.type || wanted->location.id)
        return cudaErrorInvalidValue;
    if (wanted->allocType != cudaMemAllocationTypePinned ||
        wanted->location.type != cudaMemLocationTypeDevice)
        runtime_refuse("a pool of host or managed memory");
    *pool = util_resize(NULL, sizeof **pool);
    **pool = (struct CUmemPoolHandle_st)NEW_POOL;
    return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    return CALL(create(memPool, poolProps));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool)
{
    return CALL(pools_is_live(memPool) && memPool != &default_pool
                    ? (memPool->is_destroyed = true, cudaSuccess)
                    : cudaErrorInvalidValue);
}
