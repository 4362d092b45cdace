/* Finds the lines of a kernel alone that never ran. */
#ifndef CUWHY_SIMULATION_UNRUN_H
#define CUWHY_SIMULATION_UNRUN_H

#include "cuwhy/simulation/made_up.h"

/* `reached` is as in RunRequest. The lines go into the job. */
void unrun_list(Job *job, const Function *kernel, const uint8_t *reached, const MadeUp *made_up);

#endif
