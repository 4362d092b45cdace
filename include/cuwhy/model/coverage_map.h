/* What happens at each place of the data and around it, and a window onto that at any scale. */
#ifndef CUWHY_MODEL_COVERAGE_MAP_H
#define CUWHY_MODEL_COVERAGE_MAP_H

#include "cuwhy/model/verdict.h"

/* A cell of a picture shows the last of these that it holds, so no sliver is lost. */
typedef enum {
    REGION_NOTHING,
    REGION_COVERED,
    REGION_GHOST,
    REGION_IDLE,
    REGION_MISSED,
    REGION_OVERRUN,
    REGION_COUNT
} MapRegion;

typedef struct {
    Launch launch; /* with a size: the launch's own extent, if none was given */
    Shape shape;
    bool sized;
    Int128 whole[3]; /* the data or the threads, whichever goes further */
} CoverageMap;

/* Returns why no picture can be drawn, or NULL. */
const char *coverage_map_open(CoverageMap *map, const Launch *launch);

MapRegion coverage_map_region(const CoverageMap *map, const Int128 at[3]);

/* The worst region from `from` up to, but not including, `to`. */
MapRegion coverage_map_worst(const CoverageMap *map, const Int128 from[3], const Int128 to[3]);

/* The thread that comes to this place, perhaps on a later step of its loop. False if none does. */
bool coverage_map_thread_at(const CoverageMap *map, const Int128 at[3], ThreadId *id);

/* The first place that goes wrong, or else the first element. */
void coverage_map_interesting(const CoverageMap *map, Int128 at[3]);

/* One axis of a window. Either `step` or `stretch` is 1. */
typedef struct {
    Int128 origin;
    Int128 step;  /* elements in a character */
    int stretch;  /* characters for an element */
    int length;   /* characters */
    Int128 patch; /* blocks that are shaded alike, so that a patch can be seen */
} MapScale;

/* Fits 1 / 2^zoom of an axis, around `centre`, into `room` characters. Blocks line up with them. */
MapScale coverage_map_scale(const CoverageMap *map, int axis, int room, int zoom, Int128 centre);

#endif
