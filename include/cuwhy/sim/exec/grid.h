/* Runs all the blocks of a launch. */
#ifndef CUWHY_SIM_EXEC_GRID_H
#define CUWHY_SIM_EXEC_GRID_H

#include "cuwhy/sim/exec/run.h"

/* Fills in `run`, which is to be freed. What comes of it does not depend on the request's cores. */
void grid_run(Run *run, const RunRequest *request, ObserverTable *observers);
/* Puts memory back as it was before the launch. */
void grid_undo(Run *run);
void grid_free(Run *run);

#endif
