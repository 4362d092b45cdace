/* Fuses the products and sums of a function where ptxas would. */
#ifndef CUWHY_PTX_FUSE_H
#define CUWHY_PTX_FUSE_H

#include "cuwhy/ptx/module.h"

void ptx_fuse(PtxModule *module, PtxFunction *function);

#endif
