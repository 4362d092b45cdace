/*
 * Lets the host's own accesses to managed and pinned memory be seen. While the host has not waited
 * for some work, the pages that it touches are protected, and the client passes each fault on.
 */
#ifndef CUWHY_SIM_DEVICE_HOST_ACCESS_H
#define CUWHY_SIM_DEVICE_HOST_ACCESS_H

#include "cuwhy/sim/device/device.h"

/* Brings the protection of all pages up to date. */
void host_access_protect(Device *device);

/* The managed or pinned region on whose pages this address lies, or NULL. */
Region *host_access_region(const Device *device, uint64_t address);

/* Whether a WORK_HOST_ACCESS would meet work that its thread has not waited for. */
bool host_access_conflicts(const Device *device, const Work *work);

/* Opens a page for a harmless access. Returns true if other bytes need it closed again, which the
 * second does. */
bool host_access_allow(const Region *region, uint64_t address, bool writes);
void host_access_restore(Device *device, uint64_t address);

#endif
