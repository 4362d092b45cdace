/* The limits that a program can change. Their rounding is an H200's. */
#include "runtime.h"

#include "cuwhy/sim/checks/pair_map.h"

static const struct {
    uint64_t initial, least, unit;
    const char *user; /* a kernel that can call this fixes the limit; or NULL */
} kinds[] = {
    [cudaLimitStackSize] = {USUAL_STACK_BYTES, 0, 16, NULL},
    [cudaLimitPrintfFifoSize] = {1 << 20, 512 << 10, 256, "vprintf"},
    [cudaLimitMallocHeapSize] = {8 << 20, 4 << 20, 64 << 10, "malloc"},
    [cudaLimitDevRuntimeSyncDepth] = {2, 0, 1, NULL},
    [cudaLimitDevRuntimePendingLaunchCount] = {2048, 0, 1, NULL},
    [cudaLimitMaxL2FetchGranularity] = {64, 0, 1, NULL},
    [cudaLimitPersistingL2CacheSize] = {0, 0, 1, NULL},
};

static bool is_fixed[COUNT_OF(kinds)];
static PairMap seen; /* the functions whose calls have been looked at */

static uint64_t *place_of(size_t limit)
{
    static uint64_t values[COUNT_OF(kinds)];
    return limit == cudaLimitMallocHeapSize ? &runtime.device.memory.heap_limit
           : limit == cudaLimitStackSize    ? &runtime.device.stack_limit
                                            : &values[limit];
}

void limits_reset(void)
{
    enum { PRINTF_BYTES_PER_SM = 64 << 10 };
    for (size_t limit = 0; limit < COUNT_OF(kinds); limit++) {
        *place_of(limit) = kinds[limit].initial;
        is_fixed[limit] = false;
    }
    pair_map_empty(&seen);
    uint64_t *printf_bytes = place_of(cudaLimitPrintfFifoSize);
    *printf_bytes =
        (uint64_t)number_max(*printf_bytes, (Int128)runtime_sm_count() * PRINTF_BYTES_PER_SM);
}

/* NOLINTNEXTLINE(misc-no-recursion): it follows each call once. */
void limits_note_launch(const Function *kernel)
{
    if (pair_map_find(&seen, 0, (uintptr_t)kernel))
        return;
    *pair_map_place(&seen, 0, (uintptr_t)kernel) = &seen;
    for (size_t limit = 0; limit < COUNT_OF(kinds); limit++)
        is_fixed[limit] |=
            kinds[limit].user && strcmp(kernel->source->name, kinds[limit].user) == 0;
    for (uint32_t i = 0; kernel->code && i < kernel->instruction_count; i++)
        if (kernel->code[i].call.callee)
            limits_note_launch(kernel->code[i].call.callee);
}

static cudaError_t check_limit(enum cudaLimit limit)
{
    return limit >= COUNT_OF(kinds) ? cudaErrorInvalidValue
           : limit == cudaLimitDevRuntimeSyncDepth && runtime.gpu.limits.cc >= 90
               ? cudaErrorUnsupportedLimit
               : cudaSuccess;
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value)
{
    enum { MOST_STACK_BYTES = 512 << 10, WIDEST_FETCH = 128 };
    if (check_limit(limit))
        return check_limit(limit);
    if (is_fixed[limit] || (limit == cudaLimitStackSize && value > MOST_STACK_BYTES) ||
        (limit == cudaLimitMaxL2FetchGranularity && value > WIDEST_FETCH))
        return cudaErrorInvalidValue;
    *place_of(limit) = (uint64_t)number_min(
        number_round_up(number_max(value, kinds[limit].least), kinds[limit].unit), INT64_MAX);
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    return CALL(set_limit(limit, value));
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    return CALL(check_limit(limit) ? check_limit(limit) : RESULT(pValue, *place_of(limit)));
}
