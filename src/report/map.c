/* Draws a map at any scale. One of the blocks and one of a buffer differ only in their glyphs and
 * captions. */
#include "cuwhy/report/map.h"

#include "cuwhy/report/access_map.h"
#include "cuwhy/report/labelled_map.h"

MapView map_of_blocks(const CoverageMap *map)
{
    MapView view = {*map, .accesses = NULL};
    coverage_map_interesting(map, view.at);
    return view;
}

MapView map_of_accesses(const AccessMap *map)
{
    MapView view = {map->frame, .accesses = map};
    access_map_interesting(map, view.at);
    return view;
}

static Label row_label(const MapView *view, Int128 y)
{
    return view->accesses ? access_map_row_label(view->accesses, y) : number_text(y);
}

static int margin_of(const MapView *view)
{
    return (int)number_max(strlen(row_label(view, 0).s),
                           strlen(row_label(view, view->frame.whole[1] - 1).s)) +
           3;
}

static bool has_layers(const CoverageMap *map)
{
    return map->whole[2] > 1;
}

static bool is_labelled(const MapView *view, int width, int height)
{
    return !view->accesses && view->zoom == 0 && labelled_map_fits(&view->frame, width, height);
}

void map_scales(const MapView *view, int width, int height, MapScale scales[2])
{
    const int captions = 4 + (view->accesses || has_layers(&view->frame));
    const int room[2] = {width - margin_of(view), height - captions};
    for (int axis = 0; axis < 2; axis++)
        scales[axis] = coverage_map_scale(&view->frame, axis, (int)number_max(room[axis], 1),
                                          view->zoom, view->at[axis]);
    if (view->accesses) {
        scales[1].length /= scales[1].stretch;
        scales[1].stretch = 1;
    }
}

static Int128 start_of(const MapScale *scale, int character)
{
    return scale->origin + character / scale->stretch * scale->step;
}

static RegionLook look_of_blocks(const CoverageMap *map, const MapScale scales[2],
                                 const Int128 from[3], const Int128 to[3])
{
    const Int128 *block = map->shape.block;
    const MapRegion region = coverage_map_worst(map, from, to);
    const Int128 patch =
        from[0] / (block[0] * scales[0].patch) + from[1] / (block[1] * scales[1].patch);
    RegionLook look = map_regions[region];
    look.glyph = region == REGION_COVERED && patch % 2 ? OTHER_PATCH : look.glyph;
    return look;
}

static void write_row(Doc *doc, const MapView *view, const MapScale scales[2], int row)
{
    const Int128 *at = view->at;
    for (int column = 0; column < scales[0].length; column++) {
        const Int128 from[3] = {start_of(&scales[0], column), start_of(&scales[1], row), at[2]};
        const Int128 to[3] = {from[0] + scales[0].step, from[1] + scales[1].step, from[2] + 1};
        const RegionLook look = view->accesses ? access_map_look(view->accesses, from, to)
                                               : look_of_blocks(&view->frame, scales, from, to);
        const bool has_cursor =
            view->marked && at[0] >= from[0] && at[0] < to[0] && at[1] >= from[1] && at[1] < to[1];
        doc_text(doc, has_cursor ? STYLE_CHOSEN : look.style, has_cursor ? "@" : look.glyph);
    }
    doc_text(doc, STYLE_PLAIN, "\n");
}

/* The ruler, and each row behind its number. */
static void write_rows(Doc *doc, const MapView *view, const MapScale scales[2])
{
    const int margin = margin_of(view);
    const bool is_wrapped = view->accesses && !view->accesses->has_rows;
    const Label first = number_text(scales[0].origin);
    const Label last =
        number_text(number_min(start_of(&scales[0], scales[0].length - 1) + scales[0].step,
                               view->frame.whole[0]) -
                    1);
    const int gap = scales[0].length - (int)(strlen(first.s) + strlen(last.s)) - 2;
    doc_clip(doc);
    doc_put(doc, STYLE_PLAIN, "%*s %s ", margin - 1, is_wrapped ? "+" : "x", first.s);
    doc_repeat(doc, STYLE_FAINT, "─", gap > 1 ? gap : 1);
    doc_put(doc, STYLE_PLAIN, " %s\n", last.s);
    for (int row = 0; row < scales[1].length; row++) {
        const bool numbered =
            row % scales[1].stretch == 0 && (view->accesses || view->frame.whole[1] > 1);
        doc_clip(doc);
        doc_put(doc, STYLE_PLAIN, "%c %*s ", row == 0 && numbered && !is_wrapped ? 'y' : ' ',
                margin - 3, numbered ? row_label(view, start_of(&scales[1], row)).s : "");
        write_row(doc, view, scales, row);
    }
}

/* What happens along z, at the first element of x and y. */
static void write_layers(Doc *doc, const CoverageMap *map)
{
    const Launch *launch = &map->launch;
    const Int128 ghost = launch_ghost(launch, 2);
    const Int128 edges[] = {ghost, launch->data.size[2] - ghost, launch->data.size[2],
                            map->shape.extent[2]};
    Int128 at[3] = {number_min(launch_ghost(launch, 0), launch->data.size[0] - 1),
                    number_min(launch_ghost(launch, 1), launch->data.size[1] - 1), 0};
    doc_clip(doc);
    for (Int128 first = 0; first < map->whole[2]; first = at[2]) {
        const MapRegion region = coverage_map_region(map, at);
        while (at[2] < map->whole[2] && coverage_map_region(map, at) == region) {
            Int128 next = map->whole[2];
            for (size_t i = 0; i < COUNT_OF(edges); i++)
                next = edges[i] > at[2] ? number_min(next, edges[i]) : next;
            at[2] = next;
        }
        doc_put(doc, STYLE_PLAIN, "%s%s", first ? ", " : "along z: ", number_text(first).s);
        if (at[2] > first + 1)
            doc_put(doc, STYLE_PLAIN, " to %s", number_text(at[2] - 1).s);
        doc_put(doc, map_regions[region].style, " %s", map_regions[region].name);
    }
    doc_text(doc, STYLE_PLAIN, "\n");
}

static void write_legend(Doc *doc, const CoverageMap *map, const MapScale scales[2])
{
    const Int128 patch[3] = {scales[0].patch, scales[1].patch, 1};
    const Int128 step[3] = {scales[0].step, scales[1].step, 1};
    if (has_layers(map))
        write_layers(doc, map);
    map_write_regions(doc, map, REGION_COVERED);
    doc_prose(doc);
    if (number_product(patch) > 1)
        doc_put(doc, STYLE_PLAIN, "Each shaded tile is %s blocks", number_shape(patch).s);
    else
        doc_text(doc, STYLE_PLAIN, "Each shaded tile is a block");
    doc_text(doc, STYLE_PLAIN,
             map->launch.data.index == INDEX_STRIDE ? " in one round of the loop" : "");
    if (number_product(step) > 1)
        doc_put(doc, STYLE_PLAIN, ", and each character %s elements", number_shape(step).s);
    doc_text(doc, STYLE_PLAIN, ".\n");
}

static void write_title(Doc *doc, const CoverageMap *map, Int128 layer)
{
    const Shape *shape = &map->shape;
    doc_clip(doc);
    doc_put(doc, STYLE_STRONG, "%s blocks of %s", number_shape(shape->grid).s,
            number_shape(shape->block).s);
    if (map->sized)
        doc_put(doc, STYLE_STRONG, " over %s elements", number_shape(map->launch.data.size).s);
    else
        doc_text(doc, STYLE_PLAIN, " (size= puts your data under them)");
    if (has_layers(map))
        doc_put(doc, STYLE_STRONG, ", at z = %s", number_text(layer).s);
    doc_text(doc, STYLE_PLAIN, "\n");
}

void map_write(Doc *doc, const MapView *view, int width, int height)
{
    MapScale scales[2];
    map_scales(view, width, height, scales);
    if (view->accesses) {
        access_map_write_title(doc, view->accesses);
        write_rows(doc, view, scales);
        access_map_write_legend(doc, view->accesses, scales);
    } else if (is_labelled(view, width, height)) {
        write_title(doc, &view->frame, view->at[2]);
        labelled_map_write(doc, view);
    } else {
        write_title(doc, &view->frame, view->at[2]);
        write_rows(doc, view, scales);
        write_legend(doc, &view->frame, scales);
    }
}

void map_write_small(Doc *doc, const CoverageMap *map, int width, int height)
{
    const MapView view = map_of_blocks(map);
    const MapScale scales[2] = {coverage_map_scale(map, 0, width, 0, 0),
                                coverage_map_scale(map, 1, height - 1, 0, 0)};
    for (int row = 0; row < scales[1].length; row++) {
        doc_clip(doc);
        write_row(doc, &view, scales, row);
    }
    doc_clip(doc);
    for (MapRegion region = REGION_IDLE; region < REGION_COUNT; region++) {
        doc_text(doc, map_regions[region].style, map_regions[region].glyph);
        doc_put(doc, STYLE_PLAIN, " %s  ", map_regions[region].name);
    }
    if (has_layers(map))
        doc_put(doc, STYLE_PLAIN, "z = %s", number_text(view.at[2]).s);
    doc_text(doc, STYLE_PLAIN, "\n");
}

static void write_place(Doc *doc, const CoverageMap *map, const Int128 at[3])
{
    const MapRegion region = coverage_map_region(map, at);
    ThreadId id;
    doc_clip(doc);
    doc_put(doc, STYLE_PLAIN, "@ %s: ", number_point(at).s);
    doc_text(doc, region == REGION_COVERED ? STYLE_GOOD : map_regions[region].style,
             map_regions[region].name);
    if (coverage_map_thread_at(map, at, &id))
        doc_put(doc, STYLE_PLAIN, "; thread %s of block %s", number_point(id.thread).s,
                number_point(id.block).s);
    doc_text(doc, STYLE_PLAIN, "\n");
}

void map_write_place(Doc *doc, const MapView *view)
{
    if (view->accesses)
        access_map_write_place(doc, view->accesses, view->at);
    else
        write_place(doc, &view->frame, view->at);
}

bool map_place(const MapView *view, int width, int height, int row, int column, Int128 at[3])
{
    MapScale scales[2];
    const int cell[2] = {column - margin_of(view), row - 2};
    if (is_labelled(view, width, height))
        return labelled_map_place(&view->frame, row - 1, column, at);
    map_scales(view, width, height, scales);
    for (int axis = 0; axis < 2; axis++) {
        if (cell[axis] < 0 || cell[axis] >= scales[axis].length)
            return false;
        at[axis] = number_min(start_of(&scales[axis], cell[axis]), view->frame.whole[axis] - 1);
    }
    return true;
}
