/* The calls that change only a GPU's timing or a profiler's view. They check their arguments, and
 * what they say about managed memory can be asked for again. */
#include "runtime.h"

enum { PAGE_BYTES = 4096 };

typedef enum { PLACE_NONE, PLACE_GPU, PLACE_HOST, PLACE_OTHER_GPU } Place;
typedef enum { READ_MOSTLY, PREFERRED, PREFETCHED, GPU_ACCESS, HOST_ACCESS, HINT_COUNT } Hint;

/* Each is a Place or a flag. */
typedef struct PageHints {
    uint8_t values[HINT_COUNT];
} PageHints;

/* The pages of a range, which is empty unless the range lies within managed memory. */
typedef struct {
    const Region *region;
    size_t first, end;
} Range;

static Range range_of(const void *start, size_t bytes)
{
    const Region *region = memory_find(&runtime.device.memory, (uintptr_t)start);
    if (!region || region->facts.kind != BUFFER_MANAGED || !bytes ||
        !region_holds(region, (uintptr_t)start, bytes))
        return (Range){NULL, 0, 0};
    const size_t offset = (uintptr_t)start - region->address;
    return (Range){region, offset / PAGE_BYTES, (offset + bytes - 1) / PAGE_BYTES + 1};
}

static cudaError_t set_hint(Range range, Hint hint, unsigned value)
{
    if (!range.region)
        return cudaErrorInvalidValue;
    RegionNotes *notes = allocation_notes(range.region, true);
    if (!notes->hints)
        notes->hints = util_zeroed(range.region->facts.size / PAGE_BYTES + 1, sizeof(PageHints));
    for (size_t page = range.first; page < range.end; page++)
        notes->hints[page].values[hint] = (uint8_t)value;
    return cudaSuccess;
}

/* 0 unless all the pages agree. */
static unsigned get_hint(Range range, Hint hint)
{
    const RegionNotes *notes = allocation_notes(range.region, false);
    if (!notes || !notes->hints)
        return 0;
    const unsigned value = notes->hints[range.first].values[hint];
    for (size_t page = range.first; page < range.end; page++)
        if (notes->hints[page].values[hint] != value)
            return 0;
    return value;
}

static cudaError_t advise(Range range, enum cudaMemoryAdvise advice, Place place)
{
    const bool exists = place == PLACE_GPU || place == PLACE_HOST;
    switch (place == PLACE_NONE ? 0 : advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
        return set_hint(range, READ_MOSTLY, advice == cudaMemAdviseSetReadMostly);
    case cudaMemAdviseSetPreferredLocation:
        return exists ? set_hint(range, PREFERRED, place) : cudaErrorInvalidValue;
    case cudaMemAdviseUnsetPreferredLocation:
        return set_hint(range, PREFERRED, PLACE_NONE);
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
        return exists ? set_hint(range, place == PLACE_GPU ? GPU_ACCESS : HOST_ACCESS,
                                 advice == cudaMemAdviseSetAccessedBy)
                      : cudaErrorInvalidValue;
    default:
        return cudaErrorInvalidValue;
    }
}

static cudaError_t prefetch(Range range, Place place, unsigned flags, cudaStream_t stream)
{
    return !streams_find(stream)          ? cudaErrorInvalidResourceHandle
           : flags || place == PLACE_NONE ? cudaErrorInvalidValue
           : place == PLACE_OTHER_GPU     ? cudaErrorInvalidDevice
                                          : set_hint(range, PREFETCHED, place);
}

static Place place_of_device(int device)
{
    return device == 0 ? PLACE_GPU : device == cudaCpuDeviceId ? PLACE_HOST : PLACE_OTHER_GPU;
}

#if CUDART_VERSION < 13000
cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
                          int device)
{
    return CALL(advise(range_of(devPtr, count), advice, place_of_device(device)));
}

STREAM_CALL(cudaMemPrefetchAsync, ptsz,
            (const void *devPtr, size_t count, int dstDevice, cudaStream_t stream),
            prefetch(range_of(devPtr, count), place_of_device(dstDevice), 0, stream))
#endif

#if CUDART_VERSION >= 12020
static Place place_of(struct cudaMemLocation location)
{
    return location.type == cudaMemLocationTypeDevice ? place_of_device(location.id)
           : location.type == cudaMemLocationTypeInvalid ||
                   location.type > cudaMemLocationTypeHostNumaCurrent
               ? PLACE_NONE
               : PLACE_HOST;
}

#define LOCATED_CALLS(advising, prefetching)                                                       \
    cudaError_t advising(const void *devPtr, size_t count, enum cudaMemoryAdvise advice,           \
                         struct cudaMemLocation location)                                          \
    {                                                                                              \
        return CALL(advise(range_of(devPtr, count), advice, place_of(location)));                  \
    }                                                                                              \
    STREAM_CALL(prefetching, ptsz,                                                                 \
                (const void *devPtr, size_t count, struct cudaMemLocation location,                \
                 unsigned flags, cudaStream_t stream),                                             \
                prefetch(range_of(devPtr, count), place_of(location), flags, stream))

#if CUDART_VERSION < 13000
LOCATED_CALLS(cudaMemAdvise_v2, cudaMemPrefetchAsync_v2)
#else
LOCATED_CALLS(cudaMemAdvise, cudaMemPrefetchAsync)
#endif
#endif

static cudaError_t list_users(int *devices, size_t count, Range range)
{
    size_t at = 0;
    if (get_hint(range, GPU_ACCESS))
        devices[at++] = 0;
    if (get_hint(range, HOST_ACCESS) && at < count)
        devices[at++] = cudaCpuDeviceId;
    while (at < count)
        devices[at++] = cudaInvalidDeviceId;
    return cudaSuccess;
}

/* The numbers of the places are those of cudaMemLocationType. */
static cudaError_t describe(int *data, size_t size, enum cudaMemRangeAttribute attribute,
                            Range range)
{
    static const struct {
        Hint hint;
        bool is_device_number;
    } attributes[] = {{READ_MOSTLY, false}, {PREFERRED, true},  {GPU_ACCESS, true},
                      {PREFETCHED, true},   {PREFERRED, false}, {PREFERRED, true},
                      {PREFETCHED, false},  {PREFETCHED, true}};
    static const int numbers[] = {cudaInvalidDeviceId, 0, cudaCpuDeviceId};
    const size_t row = attribute - (size_t)cudaMemRangeAttributeReadMostly;
    if (!data || !range.region || !size || size % sizeof(int) || row >= COUNT_OF(attributes))
        return cudaErrorInvalidValue;
    if (attribute == cudaMemRangeAttributeAccessedBy)
        return list_users(data, size / sizeof(int), range);
    const unsigned value = get_hint(range, attributes[row].hint);
    return size == sizeof(int)
               ? RESULT(data, attributes[row].is_device_number ? numbers[value] : (int)value)
               : cudaErrorInvalidValue;
}

cudaError_t cudaMemRangeGetAttribute(void *data, size_t dataSize,
                                     enum cudaMemRangeAttribute attribute, const void *devPtr,
                                     size_t count)
{
    return CALL(describe(data, dataSize, attribute, range_of(devPtr, count)));
}

static cudaError_t attach(cudaStream_t handle, const void *start, size_t bytes, unsigned flags)
{
    const Stream *stream = streams_find(handle);
    const Region *region = range_of(start, 1).region;
    const bool is_whole =
        region && start == pointer_at(region->address) && (!bytes || bytes == region->facts.size);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    return is_whole && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                        (flags == cudaMemAttachSingle && stream != &runtime.device.streams.legacy))
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

STREAM_CALL(cudaStreamAttachMemAsync, ptsz,
            (cudaStream_t stream, void *devPtr, size_t length, unsigned flags),
            attach(stream, devPtr, length, flags))

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    return CALL(config <= cudaSharedMemBankSizeEightByte ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return CALL(cudaSuccess);
}

/* The header that declares these is not part of every toolkit. */
EXPORTED cudaError_t cudaProfilerStart(void);
EXPORTED cudaError_t cudaProfilerStop(void);

cudaError_t cudaProfilerStart(void)
{
    return CALL(cudaSuccess);
}

cudaError_t cudaProfilerStop(void)
{
    return CALL(cudaSuccess);
}
