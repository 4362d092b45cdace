/* The kernel of a trial, loaded and with its attributes set. */
#ifndef CUWHY_CUDA_FUNCTION_H
#define CUWHY_CUDA_FUNCTION_H

#include "cuwhy/protocol/messages.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>

typedef struct {
    const void *handle;
    void *arguments; /* of a generated kernel; NULL for a sample, which takes Operands */
} Function;

/* Records the kernel's real resources in the outcome, or on failure the stage and the error. */
bool function_load(Function *function, const Trial *trial, Outcome *outcome);

/* The launch of a trial as the runtime takes it. `config` points into it. */
typedef struct {
    cudaLaunchConfig_t config;
    cudaLaunchAttribute attributes[2];
} Configuration;

void function_configure(Configuration *configuration, const Trial *trial, cudaStream_t stream);

#endif
