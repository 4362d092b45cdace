/* Takes the blocks that are still to run to need as much time and memory as those that have. */
#include "cuwhy/simulation/forecast.h"

#include "cuwhy/base/util.h"

#include <stdio.h>
#include <stdlib.h>

/* The number after this label in one of the system's files, or 0. */
static double number_in(const char *path, const char *label)
{
    char text[4096] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *number = util_after(text, label);
    return number ? strtod(number, NULL) : 0;
}

static double resident_bytes(pid_t process)
{
    char path[64];
    util_format(path, sizeof path, "/proc/%d/status", (int)process);
    return 1024 * number_in(path, "VmRSS:");
}

/* A container may have less than the machine. */
static double available_bytes(double resident)
{
    const double machine = 1024 * number_in("/proc/meminfo", "MemAvailable:");
    const double container = number_in("/sys/fs/cgroup/memory.max", "") - resident;
    return container > 0 && container < machine ? container : machine;
}

void forecast_update(Forecast *forecast, const Recording *recording, pid_t process)
{
    const double settling_seconds = 0.25;
    const double least_seconds = 0.5;
    const double now = util_now();
    const double started_at = recording->running ? recording->blocks_started_at : 0;
    const uint64_t done = recording->blocks_done;
    const uint64_t blocks = recording->blocks;
    if (started_at != forecast->launch_started_at)
        *forecast = (Forecast){.launch_started_at = started_at};
    if (started_at == 0 || now - started_at < settling_seconds || !done || done >= blocks)
        return;
    const double resident = resident_bytes(process);
    const double left = (double)(blocks - done);
    if (forecast->first_at == 0)
        *forecast = (Forecast){.launch_started_at = started_at, now, resident, done};
    forecast->seconds_left = (now - started_at) * left / (double)done;
    if (now - forecast->first_at < least_seconds || done <= forecast->first_blocks)
        return;
    /* What grows by less is the allocator's noise, which a vast grid would magnify. */
    const double least_growth = 64 << 20;
    const double growth = resident - forecast->first_bytes;
    forecast->bytes_needed =
        growth > least_growth ? growth * left / (double)(done - forecast->first_blocks) : 0;
    forecast->bytes_available = available_bytes(resident);
}
