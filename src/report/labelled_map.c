/*
 * Draws a cell for each element, with the threadIdx of its thread, inside a frame for each block.
 * Before the index stands the sign of a new warp, and after it the sign of the region.
 */
#include "cuwhy/report/labelled_map.h"

#include <string.h>

#include "cuwhy/base/util.h"
#include "cuwhy/report/map_regions.h"

enum { MARGIN = 5, CAPTION_ROWS = 5, MOST_CELLS = 200 };

static int digits(Int128 count)
{
    return (int)strlen(number_text(count - 1).s);
}

static int cell_width(const CoverageMap *map)
{
    const Int128 *block = map->shape.block;
    const int label = digits(block[0]) + (block[1] > 1 ? 1 + digits(block[1]) : 0);
    return (int)number_max(label, digits(map->whole[0])) + 2;
}

/* With a frame's line before each block. */
static int extent(const CoverageMap *map, int axis, int cell)
{
    return (int)(map->whole[axis] * cell +
                 number_divide_up(map->whole[axis], map->shape.block[axis]));
}

bool labelled_map_fits(const CoverageMap *map, int width, int height)
{
    return map->launch.data.index == INDEX_DIRECT && map->launch.data.fold == 1 &&
           map->whole[2] == 1 && map->whole[0] <= MOST_CELLS && map->whole[1] <= MOST_CELLS &&
           MARGIN + extent(map, 0, cell_width(map)) + 1 <= width &&
           extent(map, 1, 1) + CAPTION_ROWS <= height;
}

static void write_ruler(Doc *doc, const CoverageMap *map)
{
    doc_clip(doc);
    doc_put(doc, STYLE_PLAIN, "%*s", MARGIN, "x");
    for (int x = 0; x < map->whole[0]; x++)
        doc_put(doc, STYLE_PLAIN, "%s%*d ", x % map->shape.block[0] ? "" : " ", cell_width(map) - 1,
                x);
    doc_text(doc, STYLE_PLAIN, "\n");
}

/* The line above the blocks that start at `y`, with their blockIdx where that fits. */
static void write_frame(Doc *doc, const CoverageMap *map, int y)
{
    const Shape *shape = &map->shape;
    doc_clip(doc);
    doc_put(doc, STYLE_PLAIN, "%*s", MARGIN, "");
    for (int x = 0; x < map->whole[0]; x += (int)shape->block[0]) {
        const int room = (int)number_min(shape->block[0], map->whole[0] - x) * cell_width(map) + 1;
        Label label;
        util_format(label.s, sizeof label.s, " block %d", (int)(x / shape->block[0]));
        const Label along_x = label;
        util_format(label.s, sizeof label.s,
                    map->whole[1] > shape->block[1] || shape->block[1] > 1 ? "%s,%d " : "%s ",
                    along_x.s, (int)(y / shape->block[1]));
        const char *shown = (int)strlen(label.s) < room ? label.s : label.s + strlen(" block");
        if (x >= shape->extent[0] || y >= shape->extent[1] || y >= map->whole[1] ||
            (int)strlen(shown) >= room)
            shown = "";
        doc_text(doc, STYLE_FAINT, "─");
        doc_text(doc, STYLE_STRONG, shown);
        doc_repeat(doc, STYLE_FAINT, "─", room - 1 - (int)strlen(shown));
    }
    doc_text(doc, STYLE_FAINT, "─\n");
}

static void write_cell(Doc *doc, const CoverageMap *map, const Int128 at[3], bool is_chosen)
{
    const MapRegion region = coverage_map_region(map, at);
    const Style style = is_chosen ? STYLE_CHOSEN : map_regions[region].style;
    ThreadId id;
    Label label = {""};
    const bool has_thread = coverage_map_thread_at(map, at, &id);
    if (has_thread)
        util_format(label.s, sizeof label.s, map->shape.block[1] > 1 ? "%d,%d" : "%d",
                    (int)id.thread[0], (int)id.thread[1]);
    const bool starts_warp =
        has_thread && (id.thread[1] * map->shape.block[0] + id.thread[0]) % WARP_SIZE == 0;
    doc_put(doc, STYLE_PLAIN, "%*s", cell_width(map) - 2 - (int)strlen(label.s), "");
    doc_text(doc, STYLE_STRONG, is_chosen ? "@" : starts_warp ? "▶" : " ");
    doc_put(doc, style, "%s%s", label.s,
            region == REGION_COVERED ? " " : map_regions[region].glyph);
}

void labelled_map_write(Doc *doc, const MapView *view)
{
    const CoverageMap *map = &view->frame;
    write_ruler(doc, map);
    for (int y = 0; y < map->whole[1]; y++) {
        if (y % map->shape.block[1] == 0)
            write_frame(doc, map, y);
        doc_clip(doc);
        doc_put(doc, STYLE_PLAIN, "%c%*d ", y ? ' ' : 'y', MARGIN - 2, y);
        for (int x = 0; x < map->whole[0]; x++) {
            doc_text(doc, STYLE_FAINT, x % map->shape.block[0] ? "" : "│");
            write_cell(doc, map, (Int128[3]){x, y, 0},
                       view->marked && view->at[0] == x && view->at[1] == y);
        }
        doc_text(doc, STYLE_FAINT, "│\n");
    }
    write_frame(doc, map, (int)map->whole[1]);
    doc_clip(doc);
    doc_text(doc, STYLE_PLAIN, "Each cell shows its thread's threadIdx, and ▶ starts a warp.\n");
    map_write_regions(doc, map, REGION_GHOST);
}

/* The element at this distance along an axis, or -1 on a frame's line. */
static Int128 element_at(const CoverageMap *map, int axis, int distance, int cell)
{
    const Int128 block = map->shape.block[axis];
    const Int128 inside = distance % (block * cell + 1) - 1;
    const Int128 element = distance / (block * cell + 1) * block + inside / cell;
    return distance < 0 || inside < 0 || element >= map->whole[axis] ? -1 : element;
}

bool labelled_map_place(const CoverageMap *map, int row, int column, Int128 at[3])
{
    at[0] = element_at(map, 0, column - MARGIN, cell_width(map));
    at[1] = element_at(map, 1, row - 1, 1);
    return at[0] >= 0 && at[1] >= 0;
}
