/* Compiles one kernel of a text, with none of the host's code. */
#ifndef CUWHY_TOOLCHAIN_KERNEL_BUILD_H
#define CUWHY_TOOLCHAIN_KERNEL_BUILD_H

#include "cuwhy/harness/device_code.h"
#include "cuwhy/harness/signature.h"
#include "cuwhy/toolchain/build.h"

/* A zeroed one holds none. */
typedef struct {
    Text ptx;
    Text image;        /* for a GPU: machine code, or else the PTX */
    char *source_path; /* by which the PTX names the user's text */
    const char *headers;
    KernelList kernels;
    const Kernel *kernel;
    Signature signature;
    ArchList arches; /* that the user's flags ask for */
    uint32_t max_threads;
    bool knows_registers;
    StringList notes;
    Byproducts byproducts;
} CompiledKernel;

/* What the compilers made of a source, for its next kernel. A zeroed one is empty. */
typedef struct {
    Text source, path, ptx, debug_ptx, messages;
    int cc;
} LastBuild;

void last_build_free(LastBuild *last);

typedef struct {
    const DeviceCode *code;
    const char *file;
    Recipe recipe;
    const Kernel *wanted; /* a partial name */
    const char *flags;
    int cc;
    Waiter waiter;
    bool is_verbatim;  /* the text is compiled as it stands */
    bool is_untrusted; /* it fails if its macros make directives, which nvcc's second pass would
                          obey */
    bool skips_types;  /* of the parameters, which saves a second compiler */
    LastBuild *last;   /* or NULL */
    double seconds;    /* that the compilers may take, or 0 */

    Text messages;                     /* the compiler's, if it failed; the caller frees them */
    StringList *numbers, *definitions; /* get the undefined names of each kind; may be NULL */
} KernelOrder;

typedef enum { COMPILE_DONE, COMPILE_REFUSED, COMPILE_UNABLE, COMPILE_CANCELLED } CompileStatus;

/* Replaces `compiled`. Any failure sets the problem. */
CompileStatus kernel_build(CompiledKernel *compiled, KernelOrder *order, Problem *problem);
/* Whether they differ in no more than a const. */
bool compiled_kernels_match(const CompiledKernel *one, const CompiledKernel *other);
void compiled_kernel_free(CompiledKernel *compiled);

#endif
