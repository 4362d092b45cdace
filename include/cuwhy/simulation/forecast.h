/* Estimates how long the launch that is running will take, and how much memory. */
#ifndef CUWHY_SIMULATION_FORECAST_H
#define CUWHY_SIMULATION_FORECAST_H

#include "cuwhy/protocol/recording.h"

#include <sys/types.h>

/* A zeroed one knows nothing yet. */
typedef struct {
    /* Each is 0 if it cannot be told. */
    double seconds_left;
    double bytes_needed, bytes_available; /* beyond what the simulation has now */

    /* The first look at this launch. */
    double launch_started_at, first_at, first_bytes;
    uint64_t first_blocks;
} Forecast;

/* To be called every now and then while the process runs. */
void forecast_update(Forecast *forecast, const Recording *recording, pid_t process);

#endif
