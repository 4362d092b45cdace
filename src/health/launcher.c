/* Reads the variables of Open MPI, MPICH and Slurm, and decides which GPUs are this rank's. */
#include "cuwhy/health/launcher.h"

#include "cuwhy/base/util.h"
#include "cuwhy/gpu/gpu.h"

#include <stdlib.h>
#include <string.h>

static long number_of_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? strtol(value, NULL, 10) : UNKNOWN;
}

/* The list has a count for each node, and "2(x3)" stands for 2,2,2. */
static long tasks_on_node(const char *list, long node)
{
    while (list && node >= 0) {
        char *end;
        const long tasks = strtol(list, &end, 10);
        node -= end[0] == '(' && end[1] == 'x' ? strtol(end + 2, NULL, 10) : 1;
        if (node < 0)
            return tasks;
        list = strchr(end, ',') ? strchr(end, ',') + 1 : NULL;
    }
    return UNKNOWN;
}

/* A binding reads like "gres/gpu:verbose,per_task:1+gres/nic:none". GPUs for each task imply one,
 * unless it is none. */
static bool binds_gpus(void)
{
    const char *list =
        getenv("SLURMD_TRES_BIND") ? getenv("SLURMD_TRES_BIND") : getenv("SLURM_TRES_BIND");
    const char *kind = list ? util_after(list, "gpu:") : getenv("SLURM_GPU_BIND");
    const char *per_task = getenv("SLURM_TRES_PER_TASK");
    if (kind && util_starts(kind, "verbose"))
        kind += strlen("verbose") + (kind[strlen("verbose")] == ',');
    if (kind && !strchr("+;", *kind))
        return !util_starts(kind, "none");
    return getenv("SLURM_GPUS_PER_TASK") || (per_task && strstr(per_task, "gpu"));
}

/* An older Slurm only lists them. */
static long count_node_gpus(void)
{
    const char *list =
        getenv("SLURM_STEP_GPUS") ? getenv("SLURM_STEP_GPUS") : getenv("SLURM_JOB_GPUS");
    if (getenv("SLURM_GPUS_ON_NODE") || !list)
        return number_of_variable("SLURM_GPUS_ON_NODE");
    long count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

/* A job script has SLURM_NTASKS and SLURM_PROCID too, but it is one process and no step. */
static Launcher read_slurm(void)
{
    const long ranks = number_of_variable("SLURM_STEP_NUM_TASKS");
    return (Launcher){
        ranks == UNKNOWN ? UNKNOWN : number_of_variable("SLURM_PROCID"),
        ranks,
        number_of_variable("SLURM_LOCALID"),
        tasks_on_node(getenv("SLURM_STEP_TASKS_PER_NODE"), number_of_variable("SLURM_NODEID")),
        count_node_gpus(),
        binds_gpus()};
}

Launcher launcher_read(void)
{
    static const char *const names[][4] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
         "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    };
    const Launcher slurm = read_slurm();
    /* srun sets PMI_RANK too, but not MPICH's local rank. To Slurm, all the ranks that mpirun
     * starts on a node are one task, so they see the same GPUs however those are bound. */
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (getenv(names[i][2]) || (getenv(names[i][0]) && slurm.ranks == UNKNOWN))
            return (Launcher){number_of_variable(names[i][0]),
                              number_of_variable(names[i][1]),
                              number_of_variable(names[i][2]),
                              number_of_variable(names[i][3]),
                              slurm.node_gpus,
                              false};
    return slurm;
}

/* A rank that has put the GPUs in an order of its own means others by their numbers. */
static bool is_reordered(const char *visible)
{
    for (const char *at = visible; strchr(at, ','); at = strchr(at, ',') + 1)
        if (strtol(at, NULL, 10) > strtol(strchr(at, ',') + 1, NULL, 10))
            return true;
    return false;
}

bool launcher_gives(const Launcher *launcher, int device, int count, const char *visible)
{
    const bool see_the_same =
        !launcher->has_own_gpus &&
        (!visible || (launcher->node_gpus == count && !is_reordered(visible)));
    return !see_the_same || launcher->local_ranks < 2 || launcher->local_ranks > count ||
           launcher->local_rank < 0 || launcher->local_rank >= launcher->local_ranks ||
           device % launcher->local_ranks == launcher->local_rank;
}
