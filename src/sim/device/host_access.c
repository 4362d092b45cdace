/* Protects the pages of work that the host has not waited for: against writes if the work reads
 * them, and against reads too if it writes them. For a host function all pages start closed, so
 * that what it touches is seen. */
#include "cuwhy/sim/device/host_access.h"

#include "cuwhy/sim/device/uses.h"

#include <sys/mman.h>
#include <unistd.h>

/* A host function comes after the work of its stream, whatever the threads have waited for. */
static bool is_pending(const Device *device, const Use *use)
{
    const Streams *streams = &device->streams;
    return !use_is_before(use,
                          device->host_functions_running ? streams->revealed : streams->waited);
}

static void restrict_pages(const Region *region, const Use *use, uint64_t start, size_t count)
{
    const uint64_t page = (uint64_t)getpagesize();
    for (size_t i = 0; i < use->bytes.count; i++) {
        const ByteRun *run = &use->bytes.items[i];
        if (!run->read && !run->written)
            continue;
        const uint64_t from = region->address + run->word * WORD_BYTES;
        const uint64_t to = from + run->count * WORD_BYTES;
        for (uint64_t at = from > start ? (from - start) / page : 0;
             at < count && start + at * page < to; at++)
            region->uses.page_access[at] &= run->written ? PROT_NONE : PROT_READ;
    }
}

/* With one call for each stretch of pages that allow the same. */
static void apply_page_access(const Region *region, uint64_t start, size_t count)
{
    const uint64_t page = (uint64_t)getpagesize();
    const uint8_t *access = region->uses.page_access;
    for (size_t first = 0, last; first < count; first = last) {
        for (last = first + 1; last < count && access[last] == access[first];)
            last++;
        if (region->is_protected || access[first] != (PROT_READ | PROT_WRITE))
            mprotect(pointer_at(start + first * page), (last - first) * page, access[first]);
    }
}

static void protect(Device *device, Region *region)
{
    const uint64_t page = (uint64_t)getpagesize();
    Uses *uses = &region->uses;
    uint64_t start;
    uint64_t end;
    region_own_pages(region, &start, &end);
    if (end <= start)
        return;
    const size_t count = (size_t)((end - start) / page);
    uses->page_access = util_resize(uses->page_access, count);
    memset(uses->page_access, PROT_READ | PROT_WRITE, count);
    for (size_t i = 0; i < uses->count; i++)
        if (is_pending(device, &uses->items[i]))
            restrict_pages(region, &uses->items[i], start, count);
    if (device->host_functions_running)
        mprotect(pointer_at(start), count * page, PROT_NONE);
    else
        apply_page_access(region, start, count);
    region->is_protected = true;
    device->protections++;
}

void host_access_protect(Device *device)
{
    bool (*const handles_faults)(void) = device->setup.handles_faults;
    size_t kept = 0;
    for (size_t i = 0; i < device->host_region_count; i++) {
        Region *region = device->host_regions[i];
        Uses *uses = &region->uses;
        size_t pending = device->host_functions_running ? SIZE_MAX / 2 : 0;
        for (size_t k = 0; k < uses->count; k++)
            pending += is_pending(device, &uses->items[k]);
        if (pending && !uses->system_calls && pending != uses->guarded && handles_faults &&
            handles_faults())
            protect(device, region);
        else if (pending != uses->guarded)
            region_unprotect(region);
        uses->guarded = region->is_protected ? pending : 0;
        uses->is_listed = pending > 0;
        if (uses->is_listed)
            device->host_regions[kept++] = region;
    }
    device->host_region_count = kept;
}

Region *host_access_region(const Device *device, uint64_t address)
{
    Region *region = memory_find(&device->memory, address);
    uint64_t start;
    uint64_t end;
    if (!region || region->is_freed || !region_is_hosts_too(region))
        return NULL;
    region_own_pages(region, &start, &end);
    return region_holds(region, address, 1) || (address >= start && address < end) ? region : NULL;
}

bool host_access_conflicts(const Device *device, const Work *work)
{
    const Region *region = host_access_region(device, work->access.address);
    Use use = {.launch = 0};
    ByteOverlap overlap;
    byte_runs_add_range(&use.bytes, work->access.address - region->address, work->access.bytes,
                        work->access.writes);
    const bool conflicts = uses_find_conflict(region, &use, work->thread->clock, &overlap);
    byte_runs_free(&use.bytes);
    return conflicts;
}

static void set_page(uint64_t address, int access)
{
    const uint64_t page = (uint64_t)getpagesize();
    mprotect(pointer_at(address & ~(page - 1)), page, access);
}

/* What the page with this address should allow, or -1 if the region does not protect it. */
static int wanted_access(const Region *region, uint64_t address)
{
    uint64_t start;
    uint64_t end;
    region_own_pages(region, &start, &end);
    return region->is_protected && address >= start && address < end
               ? region->uses.page_access[(address - start) / (uint64_t)getpagesize()]
               : -1;
}

bool host_access_allow(const Region *region, uint64_t address, bool writes)
{
    const int wanted = wanted_access(region, address);
    const int needed = PROT_READ | (writes ? PROT_WRITE : 0);
    if (wanted >= 0)
        set_page(address, needed);
    return wanted >= 0 && (wanted & needed) != needed;
}

void host_access_restore(Device *device, uint64_t address)
{
    const Region *region = host_access_region(device, address);
    const int wanted = region ? wanted_access(region, address) : -1;
    if (wanted >= 0)
        set_page(address, device->host_functions_running ? PROT_NONE : wanted);
    device->protections++;
}
