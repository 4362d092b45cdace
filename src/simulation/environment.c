/* Links the stand-in under the driver's names, and writes out the Python that joins the frameworks.
 */
#include "cuwhy/simulation/environment.h"
#include "cuwhy/base/intern.h"

#include <stdlib.h>
#include <unistd.h>

INCLUDE_TEXT(start_text, "cuda/python/sitecustomize.py");
INCLUDE_TEXT(device_text, "cuda/python/cuwhy_device.py");
INCLUDE_TEXT(numba_text, "cuda/python/cuwhy_numba.py");
INCLUDE_TEXT(torch_text, "cuda/python/cuwhy_torch.py");
INCLUDE_TEXT(triton_text, "cuda/python/cuwhy_triton.py");

/* A sanitizer's library has to stay the first that is preloaded. */
static void extend(StringList *variables, const char *name, const char *path, bool goes_last)
{
    const char *old = getenv(name);
    if (!old || !*old)
        string_list_add(variables, "%s=%s", name, path);
    else
        string_list_add(variables, "%s=%s:%s", name, goes_last ? old : path,
                        goes_last ? path : old);
}

static bool link_from_toolkit(const Build *build, const char *folder, const char *name,
                              Problem *problem)
{
    return symlink(intern_format("%s%s%s", build->toolkit->headers, folder, name),
                   workspace_path(build->workspace, name).s) == 0 ||
           problem_set(problem, NOWHERE, "cannot write in %s", build->workspace->folder);
}

bool environment_prepare(const Build *build, StringList *variables, Problem *problem)
{
    const Workspace *workspace = build->workspace;
    extend(variables, "LD_PRELOAD", workspace_path(workspace, DRIVER_NAME).s, true);
    extend(variables, "LD_LIBRARY_PATH", workspace->folder, false);
    extend(variables, "PYTHONPATH", workspace->folder, false);
    /* What the frameworks compile here is of no use on a GPU, and the other way round. */
    string_list_add(variables, "NUMBA_CACHE_DIR=%s", workspace_path(workspace, "numba-cache").s);
    string_list_add(variables, "TRITON_CACHE_DIR=%s", workspace_path(workspace, "triton-cache").s);
    string_list_add(variables, "TRITON_LIBCUDA_PATH=%s", workspace->folder);
    string_list_add(variables, "NUMBA_ENABLE_CUDASIM=0");
    string_list_add(variables, "TRITON_INTERPRET=0");
    /* Triton compiles a little C against the driver. A program does not start without NVIDIA's
     * runtime, though it is never called, and the loader does not know the folder of make deps. */
    return link_from_toolkit(build, "", "cuda.h", problem) &&
           link_from_toolkit(build, "../lib/",
                             intern_format("libcudart.so.%d", build->toolkit->major), problem) &&

           build_link_runtime(build, DRIVER_NAME, problem) &&
           build_link_runtime(build, "libcuda.so", problem) &&
           workspace_write(workspace, "sitecustomize.py", start_text, problem) &&
           workspace_write(workspace, "cuwhy_device.py", device_text, problem) &&
           workspace_write(workspace, "cuwhy_numba.py", numba_text, problem) &&
           workspace_write(workspace, "cuwhy_torch.py", torch_text, problem) &&
           workspace_write(workspace, "cuwhy_triton.py", triton_text, problem);
}
