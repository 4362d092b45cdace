/* What a cluster's launcher has told this process through its environment. */
#ifndef CUWHY_HEALTH_LAUNCHER_H
#define CUWHY_HEALTH_LAUNCHER_H

#include <stdbool.h>

/* Each number may be UNKNOWN. */
typedef struct {
    long rank, ranks;
    long local_rank, local_ranks; /* on this node */
    long node_gpus;               /* that Slurm gave the job or the step on this node */
    bool has_own_gpus;            /* Slurm has bound GPUs to each task */
} Launcher;

Launcher launcher_read(void);
/* Ranks of one node that see the same GPUs share them out. `visible` is CUDA_VISIBLE_DEVICES, or
 * NULL. */
bool launcher_gives(const Launcher *launcher, int device, int count, const char *visible);

#endif
