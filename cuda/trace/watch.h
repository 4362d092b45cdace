/* Follows the calls of each thread, and makes one launch of the runtime's call and the driver's. */
#ifndef CUWHY_CUDA_TRACE_WATCH_H
#define CUWHY_CUDA_TRACE_WATCH_H

#include "calls.h"

#include <cupti.h>

void watch_start(Ledger *shared);

void watch_call(Form form, const CUpti_CallbackData *call);

#endif
