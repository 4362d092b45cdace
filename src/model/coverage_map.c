/*
 * Says what happens at each place of the data, for the map. A region changes only at a few known
 * coordinates, so a box of any size takes a few samples.
 */
#include "cuwhy/model/coverage_map.h"

#include "cuwhy/base/util.h"

#include <string.h>

const char *coverage_map_open(CoverageMap *map, const Launch *launch)
{
    map->launch = *launch;
    map->shape = shape_of(launch);
    map->sized = launch_has(launch, SET_SIZE);
    const Shape *shape = &map->shape;
    if (shape->blocks == 0 || shape->threads == 0)
        return "a dimension is 0, so there are no threads";
    if (!shape->folds)
        return "fold does not divide grid.y, so the threads have no proper places";
    if (number_product(shape->extent) >= INT128_LIMIT)
        return "there are more threads than cuwhy counts";
    if (!map->sized)
        shape_imply_size(&map->launch);
    for (int axis = 0; axis < 3; axis++)
        map->whole[axis] = number_max(map->launch.data.size[axis], shape->extent[axis]);
    return NULL;
}

static bool is_within(const Int128 at[3], const Int128 ends[3])
{
    return at[0] < ends[0] && at[1] < ends[1] && at[2] < ends[2];
}

MapRegion coverage_map_region(const CoverageMap *map, const Int128 at[3])
{
    const Launch *launch = &map->launch;
    const bool has_thread = is_within(at, map->shape.extent);
    if (is_within(at, launch->data.size)) {
        for (int axis = 0; axis < 3; axis++)
            if (at[axis] < launch_ghost(launch, axis) ||
                at[axis] >= launch->data.size[axis] - launch_ghost(launch, axis))
                return REGION_GHOST;
        return has_thread || launch->data.index == INDEX_STRIDE ? REGION_COVERED : REGION_MISSED;
    }
    if (!has_thread || !coverage_is_unguarded(launch))
        return has_thread ? REGION_IDLE : REGION_NOTHING;
    const bool harms = coverage_offset(launch, at) >= coverage_array_cells(launch) ||
                       at[0] % launch_pitch(launch) < launch->data.size[0];
    return harms ? REGION_OVERRUN : REGION_IDLE;
}

enum { SAMPLE_LIMIT = 8 };

static int samples_of(const CoverageMap *map, int axis, Int128 from, Int128 to,
                      Int128 samples[SAMPLE_LIMIT])
{
    const Launch *launch = &map->launch;
    const Int128 size = launch->data.size[axis];
    const Int128 ghost = launch_ghost(launch, axis);
    const Int128 extent = map->shape.extent[axis];
    const Int128 edges[] = {
        ghost,
        size - ghost,
        size,
        extent,
        axis == 0 ? number_round_up(from + 1, launch_pitch(launch)) : 0,
        coverage_is_unguarded(launch) ? number_min(to, extent) - 1 : 0, /* the farthest write */
    };
    int count = 0;
    samples[count++] = from;
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        if (edges[i] > from && edges[i] < to)
            samples[count++] = edges[i];
    return count;
}

MapRegion coverage_map_worst(const CoverageMap *map, const Int128 from[3], const Int128 to[3])
{
    Int128 samples[3][SAMPLE_LIMIT];
    int counts[3];
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = samples_of(map, axis, from[axis], to[axis], samples[axis]);
    MapRegion worst = REGION_NOTHING;
    for (int z = 0; z < counts[2]; z++) {
        for (int y = 0; y < counts[1]; y++) {
            for (int x = 0; x < counts[0]; x++) {
                const MapRegion region = coverage_map_region(
                    map, (Int128[3]){samples[0][x], samples[1][y], samples[2][z]});
                worst = region > worst ? region : worst;
            }
        }
    }
    return worst;
}

bool coverage_map_thread_at(const CoverageMap *map, const Int128 at[3], ThreadId *id)
{
    const Int128 *extent = map->shape.extent;
    const bool loops =
        map->launch.data.index == INDEX_STRIDE && is_within(at, map->launch.data.size);
    *id = coverage_thread_at(&map->launch, &map->shape,
                             (Int128[3]){at[0] % extent[0], at[1] % extent[1], at[2] % extent[2]});
    return loops || is_within(at, extent);
}

void coverage_map_interesting(const CoverageMap *map, Int128 at[3])
{
    const Coverage coverage = coverage_of(&map->launch, &map->shape);
    const bool strays = coverage.missed == 0 && coverage.past_end + coverage.onto_others > 0;
    memcpy(at, strays ? coverage.first_stray : coverage.first_missed, sizeof coverage.first_stray);
    for (int axis = 0; axis < 3; axis++)
        at[axis] = number_min(at[axis], map->whole[axis] - 1);
}

MapScale coverage_map_scale(const CoverageMap *map, int axis, int room, int zoom, Int128 centre)
{
    const Int128 whole = map->whole[axis];
    const Int128 block = map->shape.block[axis];
    /* A character is about twice as high as it is wide. */
    const int most_stretch = axis == 1 ? 2 : 4;
    const int least_patch = axis == 1 ? 1 : 2;
    const Int128 span = number_max(whole >> zoom, 1);
    MapScale scale = {.step = number_divide_up(span, room)};
    if (scale.step > block)
        scale.step = number_round_up(scale.step, block);
    for (int tries = 0; scale.step < block && block % scale.step != 0 && tries < 1024; tries++)
        scale.step++;
    scale.stretch = scale.step > 1 ? 1 : (int)number_min(room / span, most_stretch);
    const Int128 cells = number_divide_up(whole, scale.step);
    const Int128 shown = number_min(cells, room / scale.stretch);
    scale.length = (int)shown * scale.stretch;
    scale.origin =
        number_max(number_min(centre / scale.step - shown / 2, cells - shown), 0) * scale.step;
    scale.patch = number_divide_up(scale.step * least_patch, block * scale.stretch);
    return scale;
}
