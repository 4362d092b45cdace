/* The parts of a map that are about a buffer. map.h puts them together. */
#ifndef CUWHY_REPORT_ACCESS_MAP_H
#define CUWHY_REPORT_ACCESS_MAP_H

#include "cuwhy/harness/access_map.h"
#include "cuwhy/report/map_regions.h"

#include <jansson.h>

/* Of the worst of the places from `from` up to `to`. */
RegionLook access_map_look(const AccessMap *map, const Int128 from[2], const Int128 to[2]);
Label access_map_row_label(const AccessMap *map, Int128 y);
void access_map_write_title(Doc *doc, const AccessMap *map);
void access_map_write_legend(Doc *doc, const AccessMap *map, const MapScale scales[2]);
void access_map_write_place(Doc *doc, const AccessMap *map, const Int128 at[3]);
json_t *access_map_json(const AccessMap *map);

#endif
