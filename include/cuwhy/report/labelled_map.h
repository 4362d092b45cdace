/* The map of a small launch, in which each block and each thread has its index written in it. */
#ifndef CUWHY_REPORT_LABELLED_MAP_H
#define CUWHY_REPORT_LABELLED_MAP_H

#include "cuwhy/report/map.h"

/* Whether its header, its cells and its legend fit in this much room. */
bool labelled_map_fits(const CoverageMap *map, int width, int height);
/* All below the title. */
void labelled_map_write(Doc *doc, const MapView *view);
/* Sets x and y of `at` to the element in this cell of what labelled_map_write() draws. */
bool labelled_map_place(const CoverageMap *map, int row, int column, Int128 at[3]);

#endif
