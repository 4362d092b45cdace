/*
 * Lists the lines of a kernel that never ran. Only accesses to memory and meetings of threads
 * count, so a guard's return does not. The compiler copies a line when it unrolls a loop, and one
 * copy that ran is enough.
 */
#include "cuwhy/simulation/unrun.h"

#include "cuwhy/sim/exec/faults.h"

#include <stdlib.h>

static bool matters(const Instruction *instruction)
{
    const PtxSpace space = instruction->access.space;
    return instruction->place.line &&
           (instruction->access.bytes
                ? space != PTX_PARAM && space != PTX_LOCAL && space != PTX_CONST
                : util_starts(instruction->name, "bar") || util_starts(instruction->name, "shfl"));
}

static bool has_run_elsewhere(const Function *kernel, const uint8_t *reached,
                              const Instruction *own)
{
    for (uint32_t at = 0; at < kernel->instruction_count; at++) {
        const Instruction *other = &kernel->code[at];
        if (reached[at] && fault_same_place(other->place, own->place) &&
            (own->in_library || (matters(other) && other->access.kind == own->access.kind &&
                                 !other->access.bytes == !own->access.bytes)))
            return true;
    }
    return false;
}

/* For each instruction that never ran, the made-up values that kept the threads from it. */
static BufferSet *find_reasons(const Function *kernel, const uint8_t *reached,
                               const Steering *steering)
{
    const PtxFunction *source = kernel->source;
    BufferSet *reasons = util_zeroed(kernel->instruction_count, sizeof *reasons);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t at = 0; at < source->instruction_count; at++) {
            const PtxInstruction *instruction = &source->instructions[at];
            const BufferSet reason = reached[at] ? steering->decided_by[at] : reasons[at];
            const size_t target = steering_target(source, at);
            const bool goes_on = instruction->guarded ||
                                 (target == SIZE_MAX && !util_starts(instruction->name, "ret"));
            const size_t next[] = {target, goes_on ? at + 1 : SIZE_MAX};
            for (size_t i = 0; i < COUNT_OF(next); i++) {
                if (next[i] >= kernel->instruction_count || reached[next[i]])
                    continue;
                has_changed |= (reason & ~reasons[next[i]]) != 0;
                reasons[next[i]] |= reason;
            }
        }
    }
    return reasons;
}

void unrun_list(Job *job, const Function *kernel, const uint8_t *reached, const MadeUp *made_up)
{
    BufferSet *reasons = find_reasons(kernel, reached, made_up->steering);
    for (uint32_t at = 0; at < kernel->instruction_count; at++) {
        const Instruction *instruction = &kernel->code[at];
        UnrunLine *line = job->unrun;
        /* The math library reads tables of its own on its rare paths. */
        const bool is_table = instruction->access.space == PTX_GLOBAL &&
                              instruction->access.kind == ACCESS_LOAD &&
                              !made_up->steering->accessed[at];
        if (reached[at] || !matters(instruction) || is_table ||
            has_run_elsewhere(kernel, reached, instruction))
            continue;
        while (line < job->unrun + job->unrun_count &&
               !fault_same_place(line->place, instruction->place))
            line++;
        if (line == job->unrun + JOB_UNRUN_LINES)
            break;
        job->unrun_count += line == job->unrun + job->unrun_count;
        line->place = instruction->place;
        line->decided_by |= reasons[at] & made_up->sources;
    }
    free(reasons);
}
