/* The user's CUDA toolkit, and the stand-in runtime that has to fit it. */
#ifndef CUWHY_TOOLCHAIN_TOOLKIT_H
#define CUWHY_TOOLCHAIN_TOOLKIT_H

#include "cuwhy/process/workspace.h"

typedef struct {
    const char *nvcc;
    const char *headers; /* their folder, interned */
    const char *targets; /* as `nvcc --list-gpu-code` prints them, interned */
    int major, minor;
    bool uses_gcc; /* for the host's code, unless a flag says otherwise */
    char runtime[PATH_MAX];
    int runtime_major; /* 0 if there is no stand-in */
} Toolkit;

#define STAND_IN_NAME "libcuwhy-cudart.so"

bool toolkit_find_compiler(Toolkit *toolkit, Workspace *workspace, Problem *problem);
/* This also fails if there is no stand-in for its major version. */
bool toolkit_find(Toolkit *toolkit, Workspace *workspace, Problem *problem);
/* Whether it can compile for this compute capability. */
bool toolkit_knows(const Toolkit *toolkit, int cc);

bool toolkit_is_installed(void);

#endif
