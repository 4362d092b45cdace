/* Simulates a kernel alone. It is for a process of its own, and frees nothing. */
#ifndef CUWHY_SIMULATION_JOB_H
#define CUWHY_SIMULATION_JOB_H

#include "cuwhy/protocol/job.h"
#include "cuwhy/protocol/passed.h"
#include "cuwhy/protocol/watch.h"

typedef struct {
    Job *job;
    const char *ptx;
    Recording *recording; /* whose first launch is the one to make */
    int cc;
    uint32_t sm_count;
    uint64_t resident_limit;
    const PassedLaunch *passed; /* whose memory the launch is to find, or NULL */
    Watch *watch;               /* if it is not NULL, it is filled in and nothing is checked */
} JobOrder;

void job_simulate(const JobOrder *order);

#endif
