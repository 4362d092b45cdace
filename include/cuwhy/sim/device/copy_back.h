/* Judges what a copy brings to the host that nothing wrote. */
#ifndef CUWHY_SIM_DEVICE_COPY_BACK_H
#define CUWHY_SIM_DEVICE_COPY_BACK_H

#include "cuwhy/sim/device/device.h"
#include "cuwhy/sim/memory/written.h"

void copy_back_check(Device *device, const Work *work, Region *region, ByteRows rows);

#endif
