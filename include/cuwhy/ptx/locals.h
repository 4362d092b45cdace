/* Gives each local array of the source a variable of its own in PTX that was compiled with -G. */
#ifndef CUWHY_PTX_LOCALS_H
#define CUWHY_PTX_LOCALS_H

#include "cuwhy/ptx/module.h"

/* `text` is what the module was parsed from. */
void ptx_split_locals(PtxModule *module, const char *text);

#endif
