/* Judges copies that bring too little, or bytes that nothing wrote. */
#ifndef CUWHY_SIM_DEVICE_COPY_BACK_H
#define CUWHY_SIM_DEVICE_COPY_BACK_H

#include "cuwhy/sim/device/device.h"
#include "cuwhy/sim/memory/written.h"

/* Notes the only copy into or out of a buffer, if it has as many bytes as that may have elements.
 */
void copy_check_size(Device *device, const Work *work, Region *region, ByteRows rows, bool reads);
void copy_back_check(Device *device, const Work *work, Region *region, ByteRows rows);

#endif
