/* Gives each region a character of its own, so that a map needs neither colour nor Unicode. */
#include "cuwhy/report/map_regions.h"

const RegionLook map_regions[REGION_COUNT] = {
    [REGION_NOTHING] = {" ", "no data and no thread", STYLE_PLAIN},
    [REGION_COVERED] = {"█", "covered", STYLE_DATA},
    [REGION_GHOST] = {"g", "ghost", STYLE_PLAIN},
    [REGION_IDLE] = {".", "idle", STYLE_STRONG},
    [REGION_MISSED] = {"?", "missed", STYLE_WARN},
    [REGION_OVERRUN] = {"!", "overrun", STYLE_BAD},
};

void map_write_regions(Doc *doc, const CoverageMap *map, MapRegion first)
{
    doc_clip(doc);
    for (MapRegion region = first; region < REGION_COUNT; region++) {
        if (region == REGION_GHOST && !launch_has(&map->launch, SET_GHOST))
            continue;
        doc_put(doc, map_regions[region].style, "%s%s", map_regions[region].glyph,
                region == REGION_COVERED ? OTHER_PATCH : "");
        doc_put(doc, STYLE_PLAIN, " %s%s", map_regions[region].name,
                region + 1 < REGION_COUNT ? "   " : "");
    }
    doc_text(doc, STYLE_PLAIN, "\n");
}
