/* The CPU stand-in: runs the sample kernels' own bodies, one thread after another. */
#ifndef CUWHY_DEVICE_STAND_IN_H
#define CUWHY_DEVICE_STAND_IN_H

#include "cuwhy/sample/trial.h"

extern const Backend stand_in_backend;

#endif
