/* The map on the whole screen, where keys move, zoom and pick a place. */
#ifndef CUWHY_UI_MAP_SCREEN_H
#define CUWHY_UI_MAP_SCREEN_H

#include "cuwhy/report/map.h"
#include "cuwhy/ui/events.h"

/* Returns whether a place was picked, and then writes the line that asks about it. `left` is the
 * event that ended it. */
bool map_screen_run(const MapView *start, Text *line, Event *left);

#endif
