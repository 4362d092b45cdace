/* The map on the whole screen, with keys to move, zoom and pick a thread. */
#ifndef CUWHY_UI_EXPLORER_H
#define CUWHY_UI_EXPLORER_H

#include "cuwhy/model/atlas.h"

/* Starts with the cursor at `at`. Returns whether a thread was picked. */
bool explorer_run(const Atlas *atlas, const Wide at[3], ThreadId *picked);

#endif
