/* Every number comes from the GPU's own limits, so these suit a card that we have never had. */
#include "cuwhy/model/probes.h"

#include "cuwhy/base/util.h"
#include "cuwhy/model/rules.h"

#include <stdlib.h>

typedef struct {
    Launch *probes;
    int count;
} List;

/* Adds `base` with one value at `limit`, and again with it `step` higher. */
static void add_pair(List *list, Launch base, Part part, Wide limit, Wide step)
{
    for (int past = 0; past < 2 && limit != UNKNOWN; past++) {
        launch_edit(&base, part.setting)[part.axis] = limit + past * step;
        list->probes[list->count++] = base;
    }
}

static Launch with(SettingId id, Wide value)
{
    Launch launch = launch_default();
    launch_set(&launch, id, value);
    return launch;
}

static void add_kernel_probes(List *list, const Gpu *gpu)
{
    const Limits *limits = &gpu->limits;
    static const int regs[] = {65, 96, 162, 255};
    for (size_t i = 0; i < COUNT_OF(regs); i++)
        add_pair(list, with(SET_REGS, regs[i]), (Part){SET_BLOCK, 0},
                 occupancy_max_threads(limits, regs[i]), 1);
    add_pair(list, with(SET_BOUNDS, 96), (Part){SET_BLOCK, 0}, 96, 1);
    add_pair(list, with(SET_STATIC, 1000), (Part){SET_SMEM, 0}, limits->smem_per_block - 1000, 1);
    add_pair(list, with(SET_STATIC, 1000), (Part){SET_OPTIN, 0},
             limits->smem_per_block_optin - 1000, 1);
    add_pair(list, launch_default(), (Part){SET_STATIC, 0}, limits->smem_per_block, 1);
    add_pair(list, launch_default(), (Part){SET_PARAMS, 0}, limits->max_param_bytes, 1);
    /* Only past this limit: a frame at it would take all of the card's memory. */
    if (limits->local_mem_per_thread != UNKNOWN)
        list->probes[list->count++] = with(SET_STACK, limits->local_mem_per_thread + 16);
}

int probes_at_limits(const Gpu *gpu, bool kernels, Launch probes[PROBE_LIMIT])
{
    const Limits *limits = &gpu->limits;
    const Launch plain = launch_default();
    List list = {probes, 0};
    add_pair(&list, plain, (Part){SET_GRID, 0}, 0, 1);
    for (int axis = 0; axis < 3; axis++) {
        add_pair(&list, plain, (Part){SET_GRID, axis}, limits->max_grid[axis], 1);
        add_pair(&list, plain, (Part){SET_BLOCK, axis}, limits->max_block[axis], 1);
    }
    add_pair(&list, with(SET_BLOCK, WARP_SIZE), (Part){SET_BLOCK, 1},
             limits->max_threads_per_block / WARP_SIZE, 1);
    add_pair(&list, plain, (Part){SET_SMEM, 0}, limits->smem_per_block, 1);
    add_pair(&list, with(SET_OPTIN, limits->smem_per_block_optin), (Part){SET_SMEM, 0},
             limits->smem_per_block_optin, 1);
    if (!kernels)
        return list.count;
    add_pair(&list, plain, (Part){SET_OPTIN, 0}, limits->smem_per_block_optin, 1);
    if (limits->cooperative && limits->max_blocks_per_sm != UNKNOWN)
        add_pair(&list, with(SET_COOP, true), (Part){SET_GRID, 0},
                 (Wide)gpu->sm_count * limits->max_blocks_per_sm, 1);
    if (limits->max_cluster_portable > 0) {
        Launch large =
            with(SET_GRID, (Wide)limits->max_cluster_portable * (limits->max_cluster_portable + 1));
        add_pair(&list, large, (Part){SET_CLUSTER, 0}, limits->max_cluster_portable, 1);
        add_pair(&list, with(SET_CLUSTER, 2), (Part){SET_GRID, 0}, 2, 1);
        large = with(SET_GRID,
                     (Wide)limits->max_cluster_nonportable * (limits->max_cluster_nonportable + 1));
        launch_set(&large, SET_NONPORTABLE, true);
        add_pair(&list, large, (Part){SET_CLUSTER, 0}, limits->max_cluster_nonportable, 1);
    }
    add_kernel_probes(&list, gpu);
    return list.count;
}

Dice probes_dice(uint32_t seed)
{
    return (Dice){{0x330e, (unsigned short)seed, (unsigned short)(seed >> 16)}};
}

static Wide roll(Dice *dice, Wide least, Wide most)
{
    return least + nrand48(dice->state) % (number_max(most, least) - least + 1);
}

static bool one_in(Dice *dice, int chances)
{
    return roll(dice, 1, chances) == 1;
}

/* At the limit, just to either side of it, or anywhere below. */
static Wide near(Dice *dice, Wide limit)
{
    return one_in(dice, 2) ? number_max(limit + roll(dice, -1, 1), 0) : roll(dice, 1, limit);
}

Launch probes_random_kernel(Dice *dice, const Gpu *gpu)
{
    Launch kernel = launch_default();
    if (!one_in(dice, 3))
        launch_set(&kernel, SET_REGS, roll(dice, 24, one_in(dice, 3) ? 255 : 100));
    if (one_in(dice, 3))
        launch_set(&kernel, SET_STATIC, roll(dice, 1, gpu->limits.smem_per_block));
    if (one_in(dice, 4))
        launch_set(&kernel, SET_BOUNDS, roll(dice, 1, gpu->limits.max_threads_per_block));
    if (one_in(dice, 5))
        launch_set(&kernel, SET_PARAMS, roll(dice, 1, 4096));
    if (one_in(dice, 8))
        launch_set(&kernel, SET_STACK, roll(dice, 1, 512));
    return kernel;
}

Launch probes_random_launch(Dice *dice, const Gpu *gpu, const Launch *kernel)
{
    const Limits *limits = &gpu->limits;
    Launch launch = *kernel;
    Verdict verdict;
    verdict_judge_quietly(&verdict, gpu, kernel);
    const Wide y = one_in(dice, 3) ? roll(dice, 2, 32) : 1;
    const Wide z = one_in(dice, 6) ? near(dice, limits->max_block[2]) : 1;
    const Wide threads =
        near(dice, one_in(dice, 4) ? limits->max_threads_per_block : verdict.max_block_threads);
    launch_set_axes(&launch, SET_BLOCK,
                    (Wide[3]){number_max(threads / number_max(y * z, 1), 1), y, z});
    if (one_in(dice, 4))
        launch_set(&launch, SET_OPTIN, near(dice, verdict.shared.with_optin));
    if (one_in(dice, 3))
        launch_set(
            &launch, SET_SMEM,
            near(dice, launch_has(&launch, SET_OPTIN) ? launch.optin : verdict.shared.by_default));
    launch_set_axes(&launch, SET_GRID,
                    (Wide[3]){roll(dice, 0, 64), one_in(dice, 3) ? roll(dice, 1, 8) : 1, 1});
    if (one_in(dice, 8)) {
        const int axis = (int)roll(dice, 0, 2);
        launch.grid[axis] = limits->max_grid[axis] + roll(dice, 0, 1);
    }
    if (limits->cooperative && one_in(dice, 6)) {
        launch_set(&launch, SET_COOP, true);
        verdict_judge_quietly(&verdict, gpu, &launch);
        launch_set_axes(&launch, SET_GRID,
                        (Wide[3]){near(dice, rule_coop_capacity(&verdict)), 1, 1});
    }
    if (limits->max_cluster_portable > 0 && one_in(dice, 5)) {
        const Wide most = number_max(limits->max_cluster_portable, limits->max_cluster_nonportable);
        launch_set_axes(&launch, SET_CLUSTER, (Wide[3]){roll(dice, 1, most + 1), 1, 1});
        launch_set(&launch, SET_NONPORTABLE, one_in(dice, 2));
        if (!one_in(dice, 4))
            launch.grid[0] -= launch.grid[0] % launch.cluster[0];
    }
    return launch;
}
