/* What `map` and `thread` share, whether they show a launch or the user's kernel. */
#ifndef CUWHY_COMMANDS_PICTURES_H
#define CUWHY_COMMANDS_PICTURES_H

#include "cuwhy/commands/call.h"
#include "cuwhy/parse/scan.h"

#include <jansson.h>

enum { MAP_ROWS = 19 };
/* The room in a saved picture. */
enum { PICTURE_WIDTH = 120, PICTURE_ROWS = 32 };

/* The check object of the current launch, with one more member. Releases `member`. */
json_t *pictures_json(const Call *call, const char *key, json_t *member);
/* Also keeps it for `save` and for the full screen. */
void pictures_show_map(Call *call, const MapView *view);
void pictures_show_nothing(Call *call, const char *reason);
/* Over the call's words, of which there must be one. */
Scan pictures_scan(Call *call);
/* Reads an index below `end`, of which `name` and `axis` speak in a problem. */
bool pictures_read_below(Scan *scan, const char *name, const char *axis, Int128 end, Int128 *value);
/* "3", "3,2" or "(3, 2, 0)". An axis that is left out is 0. */
bool pictures_read_index(Scan *scan, const char *name, const Int128 ends[3], Int128 index[3]);
bool pictures_read_thread(Call *call, const Shape *shape, ThreadId *id);

#endif
