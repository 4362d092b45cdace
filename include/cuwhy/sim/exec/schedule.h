/* The two ways to run the blocks of a launch. grid.c says why there are two. */
#ifndef CUWHY_SIM_EXEC_SCHEDULE_H
#define CUWHY_SIM_EXEC_SCHEDULE_H

#include "cuwhy/sim/exec/run.h"

void schedule_in_order(Run *run);
void schedule_in_parallel(Run *run);

#endif
