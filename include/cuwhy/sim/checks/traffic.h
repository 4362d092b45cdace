/* What the accesses of a launch would cost a GPU. */
#ifndef CUWHY_SIM_CHECKS_TRAFFIC_H
#define CUWHY_SIM_CHECKS_TRAFFIC_H

#include "cuwhy/sim/exec/run.h"

/* Of one instruction. A request is one access by one warp. */
typedef struct {
    const Site *site; /* of the block that first reached it */
    uint64_t requests, measured;
    uint64_t transfers, least_transfers; /* of those that were measured */
    BufferFacts buffer;                  /* of the first request */

    uint64_t block, requests_in_block; /* of the latest block that reached it */
} SiteTraffic;

typedef struct {
    SiteTraffic *sites; /* in the order in which they were first reached */
    size_t count;
    uint64_t busy_warps; /* that accessed global memory */
} Traffic;

/* It is complete once the launch has ended, and empty unless the request measures traffic. */
const Traffic *traffic_of(const Run *run);

#endif
