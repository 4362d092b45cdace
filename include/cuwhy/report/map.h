/* A picture of the blocks over one layer of the data, or of what a kernel did to a buffer. */
#ifndef CUWHY_REPORT_MAP_H
#define CUWHY_REPORT_MAP_H

#include "cuwhy/harness/access_map.h"
#include "cuwhy/report/doc.h"

typedef struct {
    CoverageMap frame;
    const AccessMap *accesses; /* what is drawn in the frame, or NULL for the blocks */
    Int128 at[3];              /* the middle of the window, and its layer */
    int zoom;
    bool marked; /* a cursor shows `at` */
} MapView;

/* Each starts at the most telling place. */
MapView map_of_blocks(const CoverageMap *map);
MapView map_of_accesses(const AccessMap *map);

/* The scales with which map_write() draws in this much room. */
void map_scales(const MapView *view, int width, int height, MapScale scales[2]);

/* The picture with its rulers, legend and captions, in at most `height` rows. */
void map_write(Doc *doc, const MapView *view, int width, int height);

/* The bare picture of the most telling layer. */
void map_write_small(Doc *doc, const CoverageMap *map, int width, int height);

/* One line about the place under the cursor. */
void map_write_place(Doc *doc, const MapView *view);
/* Sets x and y of `at` to the element in this cell of what map_write() draws. Returns false beside
 * the picture. */
bool map_place(const MapView *view, int width, int height, int row, int column, Int128 at[3]);

#endif
