/* The parts of the device that carry out each kind of work, once it has its place in a stream. */
#ifndef CUWHY_SIM_DEVICE_PERFORM_H
#define CUWHY_SIM_DEVICE_PERFORM_H

#include "cuwhy/sim/device/device.h"

/* launch.c */
void perform_launch(Device *device, const Work *work);

/* copy.c */
void perform_copy(Device *device, const Work *work);

/* save.c. Records what a launch was given. `run` is NULL if the launch was refused. */
void save_launch(Device *device, const LaunchWork *launch, const Run *run, SavedLaunch *saved);

#endif
