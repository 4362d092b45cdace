/* Looks for the cause of a fault in the launch: its shape, its arguments and its buffers. */
#ifndef CUWHY_DIAGNOSIS_INFERENCE_H
#define CUWHY_DIAGNOSIS_INFERENCE_H

#include "cuwhy/sim/checks/footprint.h"

/* These set a cause only where the run supports it. */
void inference_of_stray(const Run *run, Fault *fault);
void inference_of_race(const Run *run, Fault *fault);

/*
 * Whether the launch read or wrote only part of this buffer, in a pattern that its grid would
 * explain. Then the cause is CAUSE_NO_BLOCK_INDEX, or the fault has a grid to suggest, which is
 * still to be tried.
 */
bool inference_of_gap(const Run *run, const Footprint *footprint, AccessKind access, Fault *fault);

/* The bytes of a buffer that each thread took, in a launch along one axis. */
uint64_t inference_share(const Run *run, const Footprint *footprint);

/* For a gap that no other grid fills: whether each thread or block took an equal share that was
 * rounded down. */
bool inference_of_dropped_share(const Run *run, const Footprint *footprint, Fault *fault);

#endif
