/* Puts what the calls of this process came to into the ledger. Safe in any thread. */
#ifndef CUWHY_CUDA_TRACE_RECORD_H
#define CUWHY_CUDA_TRACE_RECORD_H

#include "calls.h"

/* One call that has returned. */
typedef struct {
    const char *call;
    int error;
    uint32_t context; /* tells one from another; 0 for none */
    Request request;
} Return;

void record_start(Ledger *shared, void *driver_library);

/* Whether this error means that a kernel failed while it ran. */
bool record_is_fault(int error);

/* `runs` is false for a launch that is only being captured. */
void record_accepted(const Return *launch, bool runs);

/* Of a launch or an opt-in. `request.function` is the driver's handle, or NULL. */
void record_refused(const Return *refused);

void record_fault(const Return *witness, bool guilty);

#endif
