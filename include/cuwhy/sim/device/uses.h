/* Finds work that touches the same bytes as earlier work that it is not ordered after. */
#ifndef CUWHY_SIM_DEVICE_USES_H
#define CUWHY_SIM_DEVICE_USES_H

#include "cuwhy/sim/checks/footprint.h"
#include "cuwhy/sim/device/device.h"

/* What one piece of work did to one region. */
typedef struct Use {
    ByteRuns bytes;
    uint32_t launch;              /* in the recording, or 0 */
    bool fenced, signalled_host;  /* as in Tally */
    const Footprints *footprints; /* all of a launch's, until the use is added */

    /* uses_add() fills in the rest. */
    WorkFacts facts;
    const char *call;
    bool is_staged;
    bool lacks_fence; /* and the host has read its flag */
    uint64_t time;    /* in its stream */
    Clock *clock;
} Use;

static inline bool use_is_before(const Use *use, const Clock *clock)
{
    return clock_time(clock, use->facts.stream.number) >= use->time;
}

/* The latest use that conflicts with these bytes and is not before the clock, or NULL. */
Use *uses_find_conflict(const Region *region, const Use *use, const Clock *clock,
                        ByteOverlap *overlap);

/* Reports a conflict with earlier work, and then keeps the use. It takes over its bytes. */
void uses_add(Device *device, const Work *work, Region *region, Use use);
/* Lets a Device consider protecting the region, if the host can touch that. */
void uses_list_for_host(Region *region, void *context);
void uses_drop(Device *device, Region *region);

#endif
