/* The measures that goals can bound, and the words for a goal. */
#include "cuwhy/learn/goal.h"

#include "cuwhy/base/intern.h"

static Int128 occupancy(const Verdict *verdict)
{
    return occupancy_percent(&verdict->occupancy);
}

static Int128 threads(const Verdict *verdict)
{
    return verdict->shape.threads;
}

static Int128 blocks(const Verdict *verdict)
{
    return verdict->shape.blocks;
}

static Int128 block_width(const Verdict *verdict)
{
    return verdict->shape.block[0];
}

static Int128 idle_lanes(const Verdict *verdict)
{
    return number_round_up(verdict->shape.threads, WARP_SIZE) - verdict->shape.threads;
}

static Int128 extra_threads(const Verdict *verdict)
{
    return verdict->coverage.extra_threads;
}

/* Along the axis that has the most. On an axis that the data lacks, every further thread counts as
 * two. */
static Int128 spare_blocks(const Verdict *verdict)
{
    const Shape *shape = &verdict->shape;
    Int128 most = 0;
    for (int axis = 0; axis < 3 && verdict->coverage.known; axis++)
        most = number_max(most, verdict->launch->data.size[axis] == 1
                                    ? 2 * (shape->extent[axis] - 1)
                                    : (shape->extent[axis] - verdict->launch->data.size[axis]) /
                                          number_max(shape->block[axis], 1));
    return most;
}

static Int128 layer_elements(const Verdict *verdict)
{
    const Int128 *size = verdict->launch->data.size;
    const Int128 *extent = verdict->shape.extent;
    return number_times(number_divide_up(size[0], number_max(extent[0], 1)),
                        number_divide_up(size[1], number_max(extent[1], 1)));
}

static Int128 guard(const Verdict *verdict)
{
    return !coverage_is_unguarded(verdict->launch);
}

const Measure measure_table[] = {
    {"occupancy", "occupancy of ", "%", occupancy, COST_NONE},
    {"threads", "", " threads per block", threads, COST_NONE},
    {"blocks", "", " blocks", blocks, COST_NONE},
    {"block.x", "a block.x of ", "", block_width, COST_NONE},
    {"idle-lanes", "", " idle lanes in a block's last warp", idle_lanes, COST_NONE},
    {"extra-threads", "", " extra threads", extra_threads, COST_NONE},
    {"spare-blocks", "", " blocks beyond the data along any axis", spare_blocks, COST_NONE},
    {"layer-elements", "", " elements of a layer for each thread", layer_elements, COST_NONE},
    {"guard", "", " guard", guard, COST_NONE},
    {"requests", "", "% of the memory requests of the lesson's kernel", NULL, COST_REQUESTS},
    {"busy-warps", "", "% of the busy warps of the lesson's kernel", NULL, COST_BUSY_WARPS},
    {"sectors", "", "% of the sectors of the lesson's kernel", NULL, COST_SECTORS},
    {"shared-reads", "", "% of the shared memory reads of the lesson's kernel", NULL,
     COST_SHARED_READS},
};
const size_t measure_count = COUNT_OF(measure_table);

bool goal_is_met(const Goal *goal, Int128 value)
{
    return goal->at_least ? value >= goal->bound : value <= goal->bound;
}

static const char *bound_text(const Goal *goal)
{
    const bool none = !goal->at_least && goal->bound == 0 && !goal->measure->cost;
    return intern_format("%s%s%s%s", goal->measure->before,
                         none             ? "no"
                         : goal->at_least ? "at least "
                                          : "at most ",
                         none ? "" : number_text(goal->bound).s, goal->measure->after);
}

const char *goal_text(const Goal *goal)
{
    return goal->words ? goal->words : bound_text(goal);
}

const char *goal_miss(const Goal *goal, Int128 value)
{
    if (goal->measure->cost)
        return intern_format(
            "the result is right, but the lesson asks for %s%s%s, and this has %s%%",
            goal->words ? goal->words : "", goal->words ? ": " : "", bound_text(goal),
            number_text(value).s);
    return goal->words ? intern_format("CUDA accepts it, but the lesson asks for %s", goal->words)
                       : intern_format("it works, but the goal is %s, and this has %s",
                                       bound_text(goal), number_text(value).s);
}
