/* Leaves a launch one fault for each mistake. */
#ifndef CUWHY_DIAGNOSIS_CONSEQUENCES_H
#define CUWHY_DIAGNOSIS_CONSEQUENCES_H

#include "cuwhy/sim/exec/run.h"

void consequences_drop(Run *run);

#endif
