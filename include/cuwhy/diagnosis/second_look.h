/* Runs a launch again, to see what its first run cannot show. */
#ifndef CUWHY_DIAGNOSIS_SECOND_LOOK_H
#define CUWHY_DIAGNOSIS_SECOND_LOOK_H

#include "cuwhy/sim/exec/run.h"

/* Adds what it finds to the faults of the run. `examine` has seen those, and gets to see the new
 * ones. */
void second_look(Run *run, void (*examine)(Run *run));

#endif
