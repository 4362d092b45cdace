/* What the observers of a Watch keep to themselves. */
#ifndef CUWHY_SIM_CHECKS_WATCHER_H
#define CUWHY_SIM_CHECKS_WATCHER_H

#include "cuwhy/protocol/watch.h"
#include "cuwhy/sim/memory/memory.h"

typedef struct Watcher {
    Watch *watch;
    const Region *region; /* the watched buffer, or NULL */

    Pages touches,
        writers; /* for each element, its bits and a number for the last thread that wrote it */
} Watcher;

#endif
