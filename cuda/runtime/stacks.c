/* Records the host's call stacks, which cuwhy later turns into lines of the user's files. */
#include "runtime.h"

#include "cuwhy/protocol/ledger.h"

#include <link.h>
#include <unwind.h>

static struct {
    uintptr_t base, start, end;
} executable;

/* The first object is the executable. */
static int note_executable(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    executable.base = info->dlpi_addr;
    executable.start = UINTPTR_MAX;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        const uintptr_t start = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && start < executable.start)
            executable.start = start;
        if (part->p_type == PT_LOAD && start + part->p_memsz > executable.end)
            executable.end = start + part->p_memsz;
    }
    return 1;
}

__attribute__((constructor)) static void prepare(void)
{
    dl_iterate_phdr(note_executable, NULL);
}

typedef struct {
    RecordedStack stack;
    unsigned frames;
} Unwinding;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *given)
{
    Unwinding *unwinding = given;
    RecordedStack *stack = &unwinding->stack;
    int is_interrupted = 0;
    /* A return address may belong to the line after the call. */
    uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    address -= !is_interrupted;
    if (address >= executable.start && address < executable.end)
        stack->addresses[stack->count++] = (uint32_t)(address - executable.base);
    return stack->count < STACK_DEPTH && ++unwinding->frames < 2 * STACK_DEPTH ? _URC_NO_REASON
                                                                               : _URC_END_OF_STACK;
}

StackId stacks_record(void)
{
    static StackId known[2 * RECORDING_STACKS];
    Recording *recording = runtime.recording;
    Unwinding unwinding = {.frames = 0};
    _Unwind_Backtrace(add_frame, &unwinding);
    const RecordedStack stack = unwinding.stack;
    const size_t bytes = sizeof stack.count + stack.count * sizeof *stack.addresses;
    size_t slot = ledger_hash(&stack, bytes) % COUNT_OF(known);
    while (known[slot] && memcmp(&recording->stacks[known[slot]], &stack, bytes) != 0)
        slot = (slot + 1) % COUNT_OF(known);
    if (!known[slot] && recording->stack_count < RECORDING_STACKS - 1) {
        known[slot] = (atomic_fetch_add(&recording->stack_count, 1) + 1) % RECORDING_STACKS;
        recording->stacks[known[slot]] = stack;
    }
    return known[slot];
}
