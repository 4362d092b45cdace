/* CUDA's calls as CUPTI shows them: which ones matter, and what their parameters say. */
#ifndef CUWHY_CUDA_TRACE_CALLS_H
#define CUWHY_CUDA_TRACE_CALLS_H

#include "cuwhy/protocol/ledger.h"

#include <cuda.h>

typedef enum {
    FORM_IGNORED,
    FORM_WITNESS,    /* any other call that can report a fault */
    FORM_UNLOAD,     /* it may end the life of a function's handle */
    FORM_INIT,       /* the first is never seen, since it is what loads this library */
    FORM_OF_CUDA_13, /* runtime 13 makes it as it starts, and no earlier one can */
    FORM_MODULE_LOOK_UP,
    FORM_LIBRARY_LOOK_UP,
    FORM_BEGIN_CAPTURE,
    FORM_END_CAPTURE,
    FORM_FUNCTION_ATTRIBUTE,
    FORM_KERNEL_ATTRIBUTE,
    FORM_NODE,
    /* Those from here on start work on the GPU. */
    FORM_GRAPH,
    FORM_DRIVER,
    FORM_DRIVER_COOP,
    FORM_DRIVER_EX,
    FORM_RUNTIME,
    FORM_RUNTIME_COOP,
    FORM_RUNTIME_EX,
} Form;

Form calls_form(const char *name, bool of_runtime);

typedef struct {
    LedgerLaunch launch;  /* but for its kernel */
    const void *function; /* the driver's handle, or for the runtime's calls the runtime's */
    CUstream stream;
    const char *name; /* that was looked up */
    bool is_optin;
    int optin;
} Request;

Request calls_read(Form form, const void *parameters);

#endif
