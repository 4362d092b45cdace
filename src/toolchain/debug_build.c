/* Runs nvcc with -G beside the build of a program, and keeps its PTX. */
#include "cuwhy/toolchain/debug_build.h"

#include "cuwhy/base/mapped_file.h"
#include "cuwhy/base/util.h"

#include <string.h>
#include <unistd.h>

#define RESULT "debug.ptx"

/* Thrust and CUB take long to compile with -G, and their kernels get no second look. */
bool debug_build_is_wanted(const Build *build)
{
    const KernelList *kernels = &build->kernels;
    for (size_t i = 0; i < kernels->count; i++)
        if (!util_starts(kernels->items[i].name, "cub::") &&
            !util_starts(kernels->items[i].name, "thrust::"))
            return true;
    return false;
}

Child debug_build_start(const Build *build, Arch arch, const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strcmp(dot, ".cu") != 0)
        return (Child){0};
    StringList words = build_ptx_command(build, arch, true, RESULT);
    string_list_add(&words, "%s", path);
    const Child child = workspace_start_compiling(build->workspace, &words, RESULT);
    string_list_free(&words);
    return child;
}

void debug_build_finish(Build *build, Child child)
{
    const WorkspacePath result = workspace_path(build->workspace, RESULT);
    Text unused = {0};
    MappedFile ptx = {0};
    if (!child.pid)
        return;
    if (workspace_finish(build->workspace, child, &unused) && mapped_file_open(&ptx, result.s))
        byproducts_add_ptx(&build->byproducts, ptx.bytes, ptx.size, true);
    else
        build->byproducts.lacks_debug_code = true;
    mapped_file_close(&ptx);
    unlink(result.s);
    text_free(&unused);
}
