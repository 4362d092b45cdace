/*
 * Shows how one thread gets from blockIdx and threadIdx to its coordinates and its offset, and what
 * becomes of it.
 */
#include "cuwhy/report/thread.h"

#include "cuwhy/report/json.h"

static Int128 rank_in_block(const CoverageMap *map, const ThreadId *id)
{
    const Int128 *block = map->shape.block;
    return id->thread[0] + block[0] * (id->thread[1] + block[1] * id->thread[2]);
}

/* The steps of a stride loop on one axis that fall below `end`. */
static Int128 steps_below(Int128 end, Int128 first, Int128 step)
{
    return end > first ? number_divide_up(end - first, step) : 0;
}

static Int128 elements_written(const CoverageMap *map, const Int128 at[3])
{
    const Launch *launch = &map->launch;
    if (launch->data.index == INDEX_DIRECT)
        return coverage_map_region(map, at) == REGION_COVERED;
    Int128 steps[3];
    for (int axis = 0; axis < 3; axis++) {
        const Int128 ghost = launch_ghost(launch, axis);
        const Int128 extent = map->shape.extent[axis];
        steps[axis] = number_max(steps_below(launch->data.size[axis] - ghost, at[axis], extent) -
                                     steps_below(ghost, at[axis], extent),
                                 0);
    }
    return number_product(steps);
}

static void write_coordinate(Doc *doc, const CoverageMap *map, const ThreadId *id, int axis,
                             Int128 value)
{
    const char *name = shape_axis_name(axis);
    const Label rows = number_text(map->shape.rows);
    const Label own = number_text(id->block[axis]);
    const int folded = map->launch.data.fold > 1 ? axis : 0;
    doc_put(doc, STYLE_PLAIN, "  %s ", name);
    doc_hang(doc);
    if (folded == 2)
        doc_put(doc, STYLE_PLAIN,
                "= (blockIdx.z * fold + blockIdx.y / rows) * blockDim.z + threadIdx.z\n    = (%s * "
                "%s + %s / %s)",
                own.s, number_text(map->launch.data.fold).s, number_text(id->block[1]).s, rows.s);
    else if (folded == 1)
        doc_put(doc, STYLE_PLAIN, "= blockIdx.y %% rows * blockDim.y + threadIdx.y = %s %% %s",
                own.s, rows.s);
    else
        doc_put(doc, STYLE_PLAIN, "= blockIdx.%s * blockDim.%s + threadIdx.%s = %s", name, name,
                name, own.s);
    doc_put(doc, STYLE_PLAIN, " * %s + %s = ", number_text(map->shape.block[axis]).s,
            number_text(id->thread[axis]).s);
    doc_put(doc, STYLE_STRONG, "%s\n", number_text(value).s);
}

static void write_offset(Doc *doc, const Launch *launch, const Int128 at[3])
{
    const Int128 offset = coverage_offset(launch, at);
    const Int128 held = launch->data.indextype == TYPE_INT        ? (int32_t)(uint32_t)offset
                        : launch->data.indextype == TYPE_UNSIGNED ? (Int128)(uint32_t)offset
                                                                  : (Int128)(uint64_t)offset;
    doc_text(doc, STYLE_PLAIN, "  i ");
    doc_hang(doc);
    const char *width = launch_has(launch, SET_PITCH) ? "pitch" : "width";
    if (at[2] > 0 || launch->data.size[2] > 1)
        doc_put(doc, STYLE_PLAIN,
                "= (z * height + y) * %s + x = (%s * %s + %s) * %s + %s = ", width,
                number_text(at[2]).s, number_text(launch->data.size[1]).s, number_text(at[1]).s,
                number_text(launch_pitch(launch)).s, number_text(at[0]).s);
    else if (at[1] > 0 || launch->data.size[1] > 1)
        doc_put(doc, STYLE_PLAIN, "= y * %s + x = %s * %s + %s = ", width, number_text(at[1]).s,
                number_text(launch_pitch(launch)).s, number_text(at[0]).s);
    else
        doc_text(doc, STYLE_PLAIN, "= x = ");
    doc_put(doc, STYLE_STRONG, "%s\n", number_text(offset).s);
    if (held != offset)
        doc_put(doc, STYLE_BAD, "  That does not fit in %s, where it becomes %s\n",
                setting_table[SET_INDEXTYPE].choices[(int)launch->data.indextype],
                number_text(held).s);
}

static void write_fate(Doc *doc, const CoverageMap *map, const Int128 at[3])
{
    const Launch *launch = &map->launch;
    const MapRegion region = coverage_map_region(map, at);
    const Int128 offset = coverage_offset(launch, at);
    const Int128 row = offset / launch_pitch(launch);
    if (region == REGION_OVERRUN && offset >= coverage_array_cells(launch))
        doc_put(doc, STYLE_BAD,
                "  With no guard, it writes past the end of the array, which has %s\n",
                number_of(coverage_array_cells(launch), "cell").s);
    else if (region == REGION_OVERRUN)
        doc_put(doc, STYLE_BAD, "  With no guard, it writes onto element %s\n",
                number_point((Int128[3]){offset % launch_pitch(launch), row % launch->data.size[1],
                                         row / launch->data.size[1]})
                    .s);
    else if (region == REGION_IDLE)
        doc_put(doc, STYLE_PLAIN, "  It is outside the data, and %s\n",
                launch->data.index == INDEX_STRIDE ? "its loop never starts"
                : launch->data.guard               ? "the guard stops it"
                                                   : "writes only into row padding");
    else if (launch->data.index == INDEX_STRIDE)
        doc_put(doc, STYLE_PLAIN, "  From there it steps by %s, and writes %s\n",
                number_point(map->shape.extent).s,
                number_of(elements_written(map, at), "element").s);
    else
        doc_text(doc, STYLE_PLAIN,
                 region == REGION_GHOST ? "  That is a ghost cell, which it leaves alone\n"
                                        : "  It writes that element, and no other thread should\n");
}

void thread_write(Doc *doc, const CoverageMap *map, const ThreadId *id)
{
    const Int128 rank = rank_in_block(map, id);
    Int128 at[3];
    coverage_coordinates(&map->launch, &map->shape, id, at);
    doc_put(doc, STYLE_STRONG, "Thread %s of block %s", number_point(id->thread).s,
            number_point(id->block).s);
    doc_put(doc, STYLE_PLAIN, " is lane %s of warp %s\n", number_text(rank % WARP_SIZE).s,
            number_text(rank / WARP_SIZE).s);
    if (map->launch.data.fold > 1)
        doc_put(doc, STYLE_PLAIN, "  rows = gridDim.y / fold = %s / %s = %s\n",
                number_text(map->shape.grid[1]).s, number_text(map->launch.data.fold).s,
                number_text(map->shape.rows).s);
    for (int axis = 0; axis < 3; axis++)
        if (axis == 0 || map->whole[axis] > 1 || map->whole[2] > 1)
            write_coordinate(doc, map, id, axis, at[axis]);
    if (!map->sized)
        return;
    write_offset(doc, &map->launch, at);
    write_fate(doc, map, at);
}

json_t *thread_json(const CoverageMap *map, const ThreadId *id)
{
    const Int128 rank = rank_in_block(map, id);
    Int128 at[3];
    coverage_coordinates(&map->launch, &map->shape, id, at);
    json_t *json =
        json_pack("{so so so so so}", "block", report_json_axes(id->block), "thread",
                  report_json_axes(id->thread), "coordinates", report_json_axes(at), "warp",
                  report_json_count(rank / WARP_SIZE), "lane", report_json_count(rank % WARP_SIZE));
    if (map->sized) {
        json_object_set_new(json, "offset", report_json_count(coverage_offset(&map->launch, at)));
        json_object_set_new(json, "elements", report_json_count(elements_written(map, at)));
        json_object_set_new(json, "overruns",
                            json_boolean(coverage_map_region(map, at) == REGION_OVERRUN));
    }
    return json;
}
