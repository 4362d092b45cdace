/* The flags that a user gives for nvcc. */
#ifndef CUWHY_TOOLCHAIN_NVCC_FLAGS_H
#define CUWHY_TOOLCHAIN_NVCC_FLAGS_H

#include "cuwhy/base/problem.h"
#include "cuwhy/base/string_list.h"
#include "cuwhy/gpu/arch.h"

/* A zeroed NvccFlags has none. */
typedef struct {
    StringList words;         /* those that are passed on */
    ArchList arches;          /* that -arch, -code and -gencode ask for */
    StringList libraries;     /* NVIDIA's, which only a real GPU can use */
    StringList folders;       /* that -I names */
    bool is_all_cuda;         /* -x cu */
    bool is_debug;            /* -G */
    bool is_relocatable;      /* -rdc or -dc */
    bool may_choose_compiler; /* for the host's code */
} NvccFlags;

/* Adds the flags in a text, which blanks part and quotes join. A problem points at `span`. */
bool nvcc_flags_read(NvccFlags *flags, const char *text, Span span, Problem *problem);

void nvcc_flags_free(NvccFlags *flags);

#endif
