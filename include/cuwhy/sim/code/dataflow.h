/* Says of each access in a function what the code around it does with the value. */
#ifndef CUWHY_SIM_CODE_DATAFLOW_H
#define CUWHY_SIM_CODE_DATAFLOW_H

#include "cuwhy/sim/code/code.h"

/* The function's registers must still have the numbers that its PTX gave them. */
void dataflow_describe_accesses(Function *function);

#endif
