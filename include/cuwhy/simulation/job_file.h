/* The shared memory of a kernel alone, and the child process that simulates it. */
#ifndef CUWHY_SIMULATION_JOB_FILE_H
#define CUWHY_SIMULATION_JOB_FILE_H

#include "cuwhy/diagnosis/evidence.h"
#include "cuwhy/harness/inputs.h"
#include "cuwhy/protocol/watch.h"
#include "cuwhy/toolchain/kernel_build.h"

/* A zeroed one is closed. */
typedef struct {
    Job *job;
    int fd;
    Evidence evidence; /* it borrows the compiled kernels */
    Launch launch;
    const PassedLaunch *passed; /* if the simulation has the contents that a program had */
} JobFile;

/* All of it must outlive the job. */
typedef struct {
    const CompiledKernel *compiled;
    const InputValues *values;
    const char *file, *text; /* the user's */
    int line;                /* of the launch, or 0 */
} JobSource;

/* With `for_gpu`, it has the kernel's machine code and room for the buffers' contents. It is to be
 * closed either way. */
bool job_file_open(JobFile *file, const JobSource *source, bool for_gpu, Problem *problem);
/* Gives a job for a GPU another build of its kernel. The buffers stay. */
void job_file_replace(JobFile *file, const JobSource *source);
void job_file_close(JobFile *file);
/* By which another process opens it. */
Label job_file_path(const JobFile *file);

typedef struct {
    const Gpu *gpu;
    double seconds;
    Watch *watch; /* from watch_new(), or NULL */
    Waiter waiter;
} JobRun;

/* Simulates the launch once, unless the rules refuse it, and completes the evidence. */
void job_file_simulate(JobFile *file, const JobSource *source, const Launch *launch,
                       const JobRun *run);

/* NULL if there is no room. */
Watch *watch_new(void);
void watch_free(Watch *watch);

#endif
