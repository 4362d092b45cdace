/* A sound launch as CUDA C++ that compiles by itself: the kernel's index code, and the launch. */
#ifndef CUWHY_REPORT_CODE_H
#define CUWHY_REPORT_CODE_H

#include "cuwhy/model/repair.h"

void code_write(Text *code, const Repair *repair, const Gpu *gpu);

#endif
