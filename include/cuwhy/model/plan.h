/* Proposes a launch for some data, from nothing. */
#ifndef CUWHY_MODEL_PLAN_H
#define CUWHY_MODEL_PLAN_H

#include "cuwhy/model/repair.h"

/*
 * `wanted` has a size, and perhaps a kernel's resources; its grid, block and fold are ignored.
 * The steps of the plan are what it took beyond one thread an element.
 */
void plan_find(Repair *plan, const Gpu *gpu, const Launch *wanted);

#endif
