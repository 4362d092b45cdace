/* How each region looks in a map. */
#ifndef CUWHY_REPORT_MAP_REGIONS_H
#define CUWHY_REPORT_MAP_REGIONS_H

#include "cuwhy/model/coverage_map.h"
#include "cuwhy/report/doc.h"

typedef struct {
    const char *glyph, *name;
    Style style;
} RegionLook;

extern const RegionLook map_regions[REGION_COUNT];

/* Covered blocks take turns between their region's glyph and this one. */
#define OTHER_PATCH "▒"

/* The key to the glyphs, from `first` on. */
void map_write_regions(Doc *doc, const CoverageMap *map, MapRegion first);

#endif
