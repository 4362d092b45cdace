/* Gathers the faults of a launch, so that one mistake gives one fault with a count of threads. */
#ifndef CUWHY_SIM_EXEC_FAULTS_H
#define CUWHY_SIM_EXEC_FAULTS_H

#include "cuwhy/sim/exec/warp.h"

/* One thread of a launch, by its block's number and its own within the block. */
ThreadFacts fault_thread(const Run *run, uint64_t block, unsigned thread);
/* A fault of the event's first lane, at its instruction and in its region. */
Fault fault_of(const SimEvent *event, FaultKind kind);
/*
 * Adds the fault, or counts these lanes with an earlier one of the same mistake. Returns the fault
 * that is kept, or NULL if there is no room or the launch has to be made again in order.
 */
Fault *fault_report(Warp *warp, const Fault *fault, LaneMask lanes);

/* A GPU would end the kernel with this error. The simulation goes on for a while, to count. */
void fault_make_fatal(Run *run, int error);
/* After a fault that may keep a loop from ending. */
void fault_limit_rest(Run *run);

/* Whether a comment that accepts findings covers it. Then it must hide no other fault. */
bool fault_may_be_accepted(const Run *run, const Fault *fault);
bool fault_is_hazard(const Fault *fault);
bool fault_same_place(SourcePlace a, SourcePlace b);
bool fault_same_buffer(const BufferFacts *a, const BufferFacts *b);

#endif
