/* Reads the lines that `doctor --json` printed on many hosts. */
#ifndef CUWHY_PASTE_RECORDS_H
#define CUWHY_PASTE_RECORDS_H

#include "cuwhy/base/text.h"
#include "cuwhy/model/fleet.h"

void records_read(Fleet *fleet, const Text *text);

#endif
