/* CUDA's start-up errors often mislead, so the facts around them are looked at first. */
#include "cuwhy/model/setup.h"

#include "cuwhy/base/util.h"
#include "cuwhy/model/errors.h"

#include <string.h>

void setup_diagnose(const SetupFacts *facts, char *reason, size_t size)
{
    const CudaError *error = error_find(facts->error);
    if (!facts->has_library)
        util_copy(reason, size, "no NVIDIA driver (libcuda.so.1 is missing)");
    else if (facts->error == ERROR_STUB_LIBRARY)
        util_format(reason, size, "%s is the toolkit's stub; take its folder off the library path",
                    facts->library);
    else if (facts->error == ERROR_NO_DEVICE && facts->has_visible && !facts->visible[0])
        util_copy(reason, size, "CUDA_VISIBLE_DEVICES is empty, which hides every GPU");
    else if (facts->error == ERROR_NO_DEVICE && facts->has_visible)
        util_format(reason, size,
                    "CUDA_VISIBLE_DEVICES=%s does not start with a GPU of this machine",
                    facts->visible);
    else if (facts->error == ERROR_NO_DEVICE || facts->error == ERROR_SUCCESS)
        util_copy(reason, size, "the NVIDIA driver is installed, but it sees no GPU");
    else if (facts->error == ERROR_INSUFFICIENT_DRIVER)
        util_format(reason, size,
                    "the driver serves CUDA %d.%d, but cuwhy was built with %d.%d; upgrade it, or "
                    "build with an older toolkit",
                    (int)facts->driver / 1000, (int)facts->driver % 1000 / 10,
                    (int)facts->runtime / 1000, (int)facts->runtime % 1000 / 10);
    else if (error)
        util_format(reason, size, "CUDA says \"%s\"; explain %d has the causes", error->text,
                    error->code);
    else
        util_format(reason, size, "CUDA fails with error %d", (int)facts->error);
}
