/* A kernel: its name taken apart, and the resources that it has on each architecture. */
#ifndef CUWHY_MODEL_KERNEL_H
#define CUWHY_MODEL_KERNEL_H

#include "cuwhy/base/string_list.h"
#include "cuwhy/gpu/gpu.h"
#include "cuwhy/model/launch.h"

enum { KERNEL_BUILD_LIMIT = 16 };

/* In a partial name, this stands for any argument or parameter. */
#define KERNEL_ANY "?"

/* A kernel as it was built for one architecture. A resource that is not known is 0. */
typedef struct {
    Arch arch; /* cc is 0 if the text does not say */
    int64_t regs, shared, stack, bounds, cluster[3];
    int64_t spill_stores, spill_loads; /* in bytes */
    bool shared_has_reserve;           /* as cuobjdump counts it */
    bool refused;                      /* by ptxas */
} KernelBuild;

/* It owns all that it points to. */
typedef struct {
    char *symbol;    /* as the compiler or the text has it, so perhaps mangled */
    char *signature; /* the symbol demangled, or NULL */
    char *name;      /* with its namespaces, as in "ns::tile" */
    StringList template_arguments;
    StringList parameters; /* their types */
    bool has_parameters;   /* otherwise they are not known */
    KernelBuild *builds;
    size_t build_count;
} Kernel;

/* From a mangled symbol, a name such as "ns::tile<4>", or a whole signature. */
Kernel kernel_make(const char *symbol, size_t length);
/* The same on the heap, for refcount_release(). */
Kernel *kernel_new(const char *symbol, size_t length);
/* Takes over the demangled symbol, and finds the name and the arguments in it. */
void kernel_set_signature(Kernel *kernel, char *signature);
/* The signature, or else the symbol. */
const char *kernel_title(const Kernel *kernel);
/* The name without its namespaces. */
const char *kernel_bare_name(const Kernel *kernel);
/* Whether `partial` could mean this kernel. It may leave out either list, the last arguments of a
 * template, and unless it starts with :: the outer namespaces. */
bool kernel_fits(const Kernel *kernel, const Kernel *partial);
/* The build that this GPU would load, or failing that the newest. */
const KernelBuild *kernel_build_for(const Kernel *kernel, const Gpu *gpu);
/* How much of a parameter's type names what it points to: 5 for "float const*", and 0 for "int". */
size_t kernel_pointee_length(const char *type);
void kernel_free(Kernel *kernel);

#endif
