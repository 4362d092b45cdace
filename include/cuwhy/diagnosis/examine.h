/* Works out the causes of a launch's faults, while the simulator still has its memory. */
#ifndef CUWHY_DIAGNOSIS_EXAMINE_H
#define CUWHY_DIAGNOSIS_EXAMINE_H

#include "cuwhy/sim/exec/run.h"

/* Leaves one fault for each mistake, with its cause. */
void examine_run(Run *run);

#endif
