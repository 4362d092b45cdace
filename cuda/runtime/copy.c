/* Checks the arguments of a copy or a fill, and decides whether the host waits for it. */
#include "runtime.h"

#include "cuwhy/sim/memory/written.h"

enum { TO, FROM };

/* One side of a copy, in the simulator's terms. */
typedef struct {
    Region *region; /* NULL for the host's ordinary memory */
    uint64_t address, offset, span;
} Side;

static Side side_of(const CopyWork *copy, const CopySide *side)
{
    const uint64_t address = side->address;
    const Int128 span = number_times(side->slice, copy->depth - 1) +
                        number_times(side->pitch, copy->height - 1) + copy->width;
    Region *region = memory_find(&runtime.device.memory, address);
    return (Side){region, address, region ? address - region->address : 0,
                  (uint64_t)number_min(span, INT64_MAX)};
}

static bool is_device_only(const Side *side)
{
    return side->region && !region_is_hosts_too(side->region);
}

static cudaError_t refuse(FaultKind kind, Cause cause, const Side *side, int which)
{
    Fault fault = {kind,
                   cause,
                   .offset = (int64_t)(side->region ? side->offset : side->address),
                   .bytes = side->span,
                   .count = 1,
                   .figures = {which}};
    fault.buffer = side->region ? side->region->facts : fault.buffer;
    runtime_report(fault);
    return cudaErrorInvalidValue;
}

static cudaError_t check_range(const Side *side, int which)
{
    if (!side->address || (side->region && side->region->is_freed))
        return refuse(FAULT_COPY_POINTER, CAUSE_UNKNOWN, side, which);
    /* Memory that the host has registered may be only part of a larger buffer. */
    if (side->region && side->region->pages.start &&
        !region_holds(side->region, side->address, side->span))
        return refuse(FAULT_COPY_PAST_END, CAUSE_UNKNOWN, side, which);
    return cudaSuccess;
}

static cudaError_t check_direction(const Side sides[2], enum cudaMemcpyKind kind)
{
    const bool on_device[] = {kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice,
                              kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice};
    bool is_wrong[2];
    for (int which = TO; which <= FROM; which++)
        is_wrong[which] = kind != cudaMemcpyDefault &&
                          (on_device[which] ? !sides[which].region : is_device_only(&sides[which]));
    if (is_wrong[TO] && is_wrong[FROM] && on_device[TO] != on_device[FROM])
        return refuse(FAULT_COPY_DIRECTION, CAUSE_SWAPPED_POINTERS, &sides[on_device[TO]],
                      on_device[TO]);
    for (int which = TO; which <= FROM; which++)
        if (is_wrong[which] && on_device[which])
            return refuse(FAULT_COPY_DIRECTION, CAUSE_HOST_AS_DEVICE, &sides[which], which);
    return cudaSuccess;
}

static void excuse(Region *region, void *unused)
{
    (void)unused;
    written_excuse(region);
}

static cudaError_t check_copy(const Copy *copy, const Side sides[2])
{
    cudaError_t error = check_range(&sides[TO], TO);
    error = error ? error : check_range(&sides[FROM], FROM);
    error = error ? error : check_direction(sides, copy->kind);
    /* What the copy was meant to fill stays unwritten, which is no second mistake. */
    for (int which = TO; error && which <= FROM; which++)
        if (sides[which].region)
            written_excuse(sides[which].region);
    if (error && !sides[TO].region && !sides[FROM].region)
        memory_each(&runtime.device.memory, excuse, NULL);
    return error;
}

static bool is_hosts_own(const Side *side)
{
    return !side->region || side->region->facts.kind == BUFFER_PINNED;
}

/* A copy within the GPU's memory never waits. One into pageable memory always does, and so does one
 * within the host's. */
static bool host_waits(const Copy *copy, const Side sides[2])
{
    if (!copy->is_async)
        return !is_device_only(&sides[TO]) || !is_device_only(&sides[FROM]);
    return !sides[TO].region || (is_hosts_own(&sides[TO]) && is_hosts_own(&sides[FROM]));
}

/* A large copy from pageable memory waits for earlier work, and then only until the driver has the
 * bytes. On an H100, a kernel in a non-blocking stream then nearly always finds the old ones. */
static bool is_staged(const Copy *copy, const Side sides[2])
{
    enum { ARRIVES_AT_ONCE = 64 << 10 };
    return !copy->is_async && !sides[FROM].region && is_device_only(&sides[TO]) &&
           sides[FROM].span > ARRIVES_AT_ONCE;
}

static cudaError_t submit(const Copy *copy, Work work)
{
    work.stream = streams_find(copy->stream);
    work.copy = &copy->rows;
    if (!work.stream)
        return cudaErrorInvalidResourceHandle;
    if (work.is_staged)
        runtime_submit(
            (Work){WORK_WAIT, .stream = work.stream, true, .event = &(Event){.clock = NULL}});
    runtime.is_in_copy = true;
    runtime_submit(work);
    runtime.is_in_copy = false;
    return cudaSuccess;
}

static bool is_empty(const CopyWork *rows)
{
    return !rows->width || !rows->height || !rows->depth;
}

cudaError_t copy_perform(const Copy *copy)
{
    const CopyWork *rows = &copy->rows;
    if (copy->kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (is_empty(rows))
        return cudaSuccess;
    const Side sides[] = {side_of(rows, &rows->to), side_of(rows, &rows->from)};
    const bool waits = host_waits(copy, sides);
    if ((waits || !copy->is_async) && runtime_collect())
        return runtime.sticky_error;
    if (runtime.device.error)
        return cudaSuccess;
    const cudaError_t error = check_copy(copy, sides);
    const bool staged = is_staged(copy, sides);
    return error ? error
                 : submit(copy,
                          (Work){WORK_COPY, .host_waits = waits && !staged, .is_staged = staged});
}

cudaError_t copy_fill(const Copy *copy)
{
    if (is_empty(&copy->rows))
        return cudaSuccess;
    const Side side = side_of(&copy->rows, &copy->rows.to);
    const cudaError_t error = check_range(&side, TO);
    if (error && side.region)
        written_excuse(side.region);
    if (error || !side.region)
        return error ? error : refuse(FAULT_COPY_DIRECTION, CAUSE_HOST_AS_DEVICE, &side, TO);
    return submit(copy, (Work){WORK_FILL, .host_waits = !copy->is_async && !is_device_only(&side)});
}

void copy_refuse_pitch(const Copy *copy)
{
    const CopyWork *rows = &copy->rows;
    Region *region = memory_find(&runtime.device.memory, rows->to.address);
    const size_t pitch = rows->to.pitch < rows->from.pitch ? rows->to.pitch : rows->from.pitch;
    runtime_report((Fault){FAULT_COPY_POINTER, CAUSE_WIDTH_ABOVE_PITCH, .count = 1,
                           .figures = {(int64_t)rows->width, (int64_t)pitch}});
    if (region)
        written_excuse(region);
}
