/* Gives each register of a decoded function its place. */
#ifndef CUWHY_SIM_CODE_TEMPORARIES_H
#define CUWHY_SIM_CODE_TEMPORARIES_H

#include "cuwhy/sim/code/modules.h"

void temporaries_assign(Function *function);

#endif
