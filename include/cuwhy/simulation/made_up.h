/* Tells the faults of a kernel alone from those of its made-up values. */
#ifndef CUWHY_SIMULATION_MADE_UP_H
#define CUWHY_SIMULATION_MADE_UP_H

#include "cuwhy/diagnosis/trial.h"
#include "cuwhy/harness/steering.h"

typedef struct {
    const Job *job;
    const Steering *steering;
    BufferSet sources; /* that are made up, and not recorded from a program */
    VaryInputs *vary;
} MadeUp;

/* Marks the run's faults that need particular values, and adds those that other values give. */
void made_up_judge(Run *run, const MadeUp *made_up);

#endif
