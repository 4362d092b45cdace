/* What happens at each place of the data and around it, and a window onto that at any scale. */
#ifndef CUWHY_MODEL_ATLAS_H
#define CUWHY_MODEL_ATLAS_H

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
} Region;

typedef struct {
    Launch launch; /* with a size: the launch's own extent, if none was given */
    Shape shape;
    bool sized;
    Wide whole[3]; /* the data or the threads, whichever goes further */
} Atlas;

/* Returns why no picture can be drawn, or NULL. */
const char *atlas_open(Atlas *atlas, const Launch *launch);

Region atlas_region(const Atlas *atlas, const Wide at[3]);

/* The worst region from `from` up to, but not including, `to`. */
Region atlas_worst(const Atlas *atlas, const Wide from[3], const Wide to[3]);

/* The thread that comes to this place, perhaps on a later step of its loop. False if none does. */
bool atlas_thread_at(const Atlas *atlas, const Wide at[3], ThreadId *id);

/* The first place that goes wrong, or else the first element. */
void atlas_interesting(const Atlas *atlas, Wide at[3]);

/* One axis of a window. Either `step` or `stretch` is 1. */
typedef struct {
    Wide origin;
    Wide step;   /* elements in a character */
    int stretch; /* characters for an element */
    int length;  /* characters */
    Wide patch;  /* blocks that are shaded alike, so that a patch can be seen */
} Scale;

/* Fits 1 / 2^zoom of an axis, around `centre`, into `room` characters. Blocks line up with them. */
Scale atlas_scale(const Atlas *atlas, int axis, int room, int zoom, Wide centre);

#endif
