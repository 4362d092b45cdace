/*
 * Tells the device of the host's own accesses to managed and pinned memory, where work that the
 * host has not waited for keeps the pages protected.
 *
 * An access by the program's code faults. If only other bytes of the page are in use, the page is
 * opened for that one instruction. A system call would fail instead of faulting, so the functions
 * that read and write files are checked before they are called, and then find the pages open.
 */
#undef _FORTIFY_SOURCE
#include "runtime.h"

#include "cuwhy/sim/device/host_access.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef __x86_64__
/* With this flag, the processor traps after one instruction. */
static bool set_single_step(ucontext_t *context, bool steps)
{
    enum { TRAP_FLAG = 0x100 };
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = steps ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    return steps;
}
#else
static bool set_single_step(ucontext_t *context, bool steps)
{
    (void)context, (void)steps;
    return false;
}
#endif

/* The faults of the instruction that this thread is at. */
static _Thread_local struct {
    uint64_t opened[2 * LANE_COUNT];
    size_t count;
    uint64_t address, protections;
    unsigned repeats;
} faults;

/* Each step takes microseconds. When these are used up, pages stay open until the next call. */
static uint64_t steps_left = 1 << 18;
/* These are for harmless accesses of host functions. Without them only the first in a page is seen.
 */
static uint64_t function_steps_left = 1 << 14;

void host_memory_grant_steps(void)
{
    enum { STEPS_PER_CALL = 64 };
    steps_left += STEPS_PER_CALL;
}

static void open_page(Region *region, const Work *work, ucontext_t *context)
{
    if (work->thread->function)
        device_submit(&runtime.device, work);
    const bool is_guarded = host_access_allow(region, work->access.address, work->access.writes);
    uint64_t *left = is_guarded ? &steps_left : &function_steps_left;
    if ((is_guarded || work->thread->function) && *left && faults.count < COUNT_OF(faults.opened) &&
        set_single_step(context, true)) {
        --*left;
        faults.opened[faults.count++] = work->access.address;
    } else if (is_guarded) {
        region->uses.guarded = SIZE_MAX;
        if (!runtime.recording->unseen[UNSEEN_BUSY_PAGE])
            runtime.recording->unseen[UNSEEN_BUSY_PAGE] = stacks_record();
    }
}

/* Not every system says whether an access was a write. It is one if it faults again once it may
 * read, and if it then faults a third time, it is none of ours. */
bool host_memory_on_fault(uint64_t address, ucontext_t *context)
{
    Device *device = &runtime.device;
    runtime_lock();
    Region *region = host_access_region(device, address);
    faults.repeats = faults.address == address && faults.protections == device->protections
                         ? faults.repeats + 1
                         : 0;
    Work work = {WORK_HOST_ACCESS, threads_self(), .access = {address, 1, faults.repeats > 0}};
    const bool is_ours = region && faults.repeats < 2;
    if (is_ours && host_access_conflicts(device, &work)) {
        work.stack = stacks_record();
        device_submit(device, &work);
        device->protections++;
        faults.address = 0;
    } else if (is_ours) {
        open_page(region, &work, context);
        faults.address = address;
        faults.protections = device->protections;
    }
    runtime_unlock();
    return is_ours;
}

bool host_memory_on_step(ucontext_t *context)
{
    if (!faults.count)
        return false;
    runtime_lock();
    while (faults.count)
        host_access_restore(&runtime.device, faults.opened[--faults.count]);
    runtime_unlock();
    set_single_step(context, false);
    return true;
}

static void change_use(uint64_t address, size_t bytes, bool writes, bool begins)
{
    Device *device = &runtime.device;
    if (!bytes || runtime_is_locked() ||
        ((address < GLOBAL_START || address >= GLOBAL_END) && !device->memory.registered_count))
        return;
    const int error = errno;
    runtime_lock();
    Region *region = host_access_region(device, address);
    Work work = {WORK_HOST_ACCESS, threads_self(),
                 .access = {address, bytes < INT64_MAX ? bytes : INT64_MAX, writes}};
    if (region && begins) {
        region->uses.system_calls++;
        work.stack = host_access_conflicts(device, &work) ? stacks_record() : 0;
        region_unprotect(region);
        device_submit(device, &work);
    } else if (region && region->uses.system_calls) {
        region->uses.system_calls--;
        host_access_protect(device);
    }
    runtime_unlock();
    errno = error;
}

static void change_uses(uint64_t list, int count, bool writes, bool begins)
{
    const struct iovec *parts = pointer_at(list);
    for (int i = 0; i < count; i++)
        change_use((uintptr_t)parts[i].iov_base, parts[i].iov_len, writes, begins);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
#define CHECKED(Type, name, change, bytes, writes, parameters, arguments)                          \
    EXPORTED Type name parameters                                                                  \
    {                                                                                              \
        change((uintptr_t)data, bytes, writes, true);                                              \
        const Type result = NEXT(name) arguments;                                                  \
        change((uintptr_t)data, bytes, writes, false);                                             \
        return result;                                                                             \
    }

/* clang-format off */
#define CHECKED_BOTH(in, out, Type, bytes, parameters, arguments)                                  \
    CHECKED(Type, in, change_use, bytes, true, parameters(void *data), arguments)                  \
    CHECKED(Type, out, change_use, bytes, false, parameters(const void *data), arguments)
#define OF_STREAM(data) (data, size_t size, size_t count, FILE *stream)
#define OF_FILE(data) (int fd, data, size_t count)
#define OF_PLACE(data) (int fd, data, size_t count, off_t offset)
#define OF_SOCKET(data) (int fd, data, size_t count, int flags)
#define OF_PARTS (int fd, const struct iovec *data, int count)

CHECKED_BOTH(fread, fwrite, size_t, size * count, OF_STREAM, (data, size, count, stream))
CHECKED_BOTH(read, write, ssize_t, count, OF_FILE, (fd, data, count))
CHECKED_BOTH(pread, pwrite, ssize_t, count, OF_PLACE, (fd, data, count, offset))
CHECKED_BOTH(pread64, pwrite64, ssize_t, count, OF_PLACE, (fd, data, count, offset))
CHECKED_BOTH(recv, send, ssize_t, count, OF_SOCKET, (fd, data, count, flags))
CHECKED(ssize_t, readv, change_uses, count, true, OF_PARTS, (fd, data, count))
CHECKED(ssize_t, writev, change_uses, count, false, OF_PARTS, (fd, data, count))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
