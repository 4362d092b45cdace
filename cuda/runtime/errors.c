/* The last error, and the name and text of each error. */
#include "runtime.h"

#include "cuwhy/gpu/errors.h"

static const char *describe(cudaError_t code, bool by_name)
{
    const CudaError *error = error_find(code);
    return !error ? "unrecognized error code" : by_name ? error->name : error->text;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error, true);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error, false);
}

cudaError_t cudaGetLastError(void)
{
    return runtime_last_error(true);
}

cudaError_t cudaPeekAtLastError(void)
{
    return runtime_last_error(false);
}
